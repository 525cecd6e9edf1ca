#pragma once

#include <array>
#include <condition_variable>
#include <cstdint>
#include <exception>
#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <span>
#include <string>
#include <thread>
#include <vector>

#include "base/fd.hpp"
#include "bundle/bundle.hpp"
#include "bundle/codec.hpp"
#include "bundle/index.hpp"

namespace kpack {

// The frames of an earlier bundle, which a repack copies rather than compress the same bytes again.
class EarlierFrames {
 public:
  // Offers no frames unless `path` is a bundle whose manifest records the same `compression`.
  EarlierFrames(const std::string& path, const std::string& compression);

  // Reads into `buffer` the compressed bytes of the frame whose content has `digest`, and returns
  // that frame. Returns nullopt if there is no such frame or it is damaged.
  std::optional<Frame> read(const Digest& digest, std::string& buffer) const;

 private:
  std::optional<Bundle> bundle_;
  std::map<std::string, const Frame*> by_digest_;
};

// Cuts a stream into frames, compresses them on every core and writes them in order.
//
// Frames pass through a ring of slots, a few more than there are cores, which bounds the memory.
// The bytes written depend only on the stream and the cuts, never on the number of threads.
class FrameWriter {
 public:
  using Fill = std::function<void(std::span<char>)>;

  FrameWriter(const Fd& output, int level, const EarlierFrames& earlier);

  // Appends `bytes` to the stream, and starts a new frame whenever the current frame is full.
  void write(std::string_view bytes);
  // Appends a whole frame of `size` bytes, which must directly follow a cut. A worker thread calls
  // `fill` later to get the bytes.
  void write_frame(std::size_t size, Fill fill);
  // Ends the current frame, if it holds anything.
  void cut();
  [[nodiscard]] std::size_t room() const;
  [[nodiscard]] std::uint64_t position() const { return position_; }
  std::vector<Frame> finish();

 private:
  struct Slot {
    std::unique_ptr<std::array<char, frame_size>> plain;
    std::size_t size = 0;
    Fill fill;
    std::string buffer;
    Frame frame;
    std::exception_ptr failure;
    bool ready = false;
  };

  Slot& current();
  void work(const std::stop_token& stop);
  void compress(Slot& slot, Compressor& compressor);
  void write_oldest();

  const Fd& output_;
  int level_;
  const EarlierFrames& earlier_;
  std::vector<Slot> slots_;
  std::vector<Frame> frames_;
  std::uint64_t position_ = 0;

  std::mutex mutex_;
  std::condition_variable_any changed_;
  std::size_t submitted_ = 0;
  std::size_t taken_ = 0;
  std::vector<std::jthread> workers_;  // Declared last, so that the threads end first.
};

}  // namespace kpack
