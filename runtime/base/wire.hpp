// What `kpack run` and a bundle on another machine say to each other. Each message is one line of
// text, since srun passes lines, and a login script may print its own among them.
#pragma once

#include <chrono>
#include <functional>
#include <optional>
#include <string>
#include <string_view>

namespace kpack::wire {

// From kpack: each `argument`, any files, and `start`; then `beat` until the end, or `stop`.
// From the bundle: `console` and `beat` as the tests run, then its files, and `exit`.
// A file is `file` with its name, and `data`.
enum class Kind : char {
  argument = 'a',
  start = 's',
  beat = 'b',
  stop = 'q',
  console = 'c',
  file = 'f',
  data = 'd',
  exit = 'x',
};

struct Message {
  Kind kind;
  std::string bytes;
};

constexpr std::chrono::seconds between_beats(5);
// A bundle that hears nothing for this long stops its tests.
constexpr std::chrono::seconds longest_silence(60);

// The shell script on the other machine starts the bundle with one of these.
constexpr const char* serve_flag = "--kpack-serve";
constexpr const char* identify_flag = "--kpack-identify";
// In an argument, it stands for the number of the task, from 1.
constexpr std::string_view shard_of_task = "--shard=TASK/";

// `console` and `data` are cut into lines that srun keeps whole.
std::string encode(Kind kind, std::string_view bytes = {});
// Empty for a line that is not ours. Throws for one of ours that has been spoilt.
std::optional<Message> decode(std::string_view line);

// Gives the encoded file in pieces.
void send_file(const std::string& path, std::string_view name,
               const std::function<void(std::string_view)>& send);

// Cuts a stream into lines, without their ends. It cuts one that is very long, too.
class Lines {
 public:
  void read(std::string_view bytes, const std::function<void(std::string_view)>& take);

 private:
  std::string partial_;
};

}  // namespace kpack::wire
