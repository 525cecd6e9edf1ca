// The protocol between `kpack run` and a bundle on another machine. Each message is one line of
// text, because srun forwards whole lines, and a login script may print its own lines among them.
#pragma once

#include <chrono>
#include <functional>
#include <optional>
#include <string>
#include <string_view>

namespace kpack::wire {

// kpack sends each `argument`, any files and `start`, then a `beat` (a heartbeat) at intervals
// until the end, or `stop`. The bundle sends `console` and `beat` while the tests run, then its
// files, then `exit`. A file is sent as a `file` message with its name, followed by `data` and
// `hole` messages. Each side ignores the kinds that it does not know, so a bundle sends a `hole`
// only if kpack has sent one before `start`.
enum class Kind : char {
  argument = 'a',
  start = 's',
  beat = 'b',
  stop = 'q',
  console = 'c',
  file = 'f',
  data = 'd',
  hole = 'h',        // A number of zero bytes, in decimal.
  owner_only = 'o',  // Only its owner may read the file that is being sent.
  exit = 'x',
};

struct Message {
  Kind kind;
  std::string bytes;
};

constexpr std::chrono::seconds between_beats(5);
// A bundle that hears nothing for this long stops its tests.
constexpr std::chrono::seconds longest_silence(60);

// The shell script on the other machine starts the bundle with one of these two flags.
constexpr const char* serve_flag = "--kpack-serve";
constexpr const char* identify_flag = "--kpack-identify";
// Tells the bundle's run that only its tests write to the folder of --output-dir.
constexpr const char* private_output_variable = "KPACK_OUTPUT_IS_PRIVATE";
// In an argument that starts with this text, the bundle replaces TASK by its task number, from 1.
constexpr std::string_view shard_of_task = "--shard=TASK/";

// Returns the line that carries a message of `kind` with `bytes`. A long `console` or `data`
// message becomes several lines, each short enough for srun to keep whole.
std::string encode(Kind kind, std::string_view bytes = {});
// Returns the message in `line`, or nullopt if the line is no message. Throws if it is corrupted.
std::optional<Message> decode(std::string_view line);

// Encodes the file at `path` under the name `name`, and passes the messages to `send` in pieces.
void send_file(const std::string& path, std::string_view name, bool may_send_holes,
               const std::function<void(std::string_view)>& send);

// Splits a byte stream into lines, without their newlines. A very long line is split as well.
class Lines {
 public:
  void read(std::string_view bytes, const std::function<void(std::string_view)>& take);

 private:
  std::string partial_;
};

}  // namespace kpack::wire
