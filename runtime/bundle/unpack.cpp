#include "bundle/unpack.hpp"

#include <algorithm>
#include <atomic>
#include <map>

#include "base/parallel.hpp"

namespace kpack {
namespace {

constexpr int create_new = O_RDWR | O_CREAT | O_EXCL;

void finish(const UnpackJob& job, Fd& file) {
  if (job.finish) {
    job.finish(file);
  } else {
    file.set_mode(job.entry->mode);
  }
  if (file) file.close();
}

// Creates the file of `job` at its full size. That speeds up parallel writes, and detects a full
// disk early.
void reserve(const UnpackJob& job) {
  const Fd file = Fd::open(job.path, create_new);
  if (fallocate(file.get(), 0, 0, static_cast<off_t>(job.entry->size)) != 0 &&
      (errno == ENOSPC || errno == EDQUOT)) {
    throw os_error("write", job.path);
  }
}

class Unpacker {
 public:
  Unpacker(const Bundle& bundle, const std::vector<UnpackJob>& jobs)
      : bundle_(bundle), jobs_(jobs), parts_left_(jobs.size()) {
    for (std::size_t job = 0; job < jobs.size(); ++job) plan(job);
  }

  void run(const Progress& progress) {
    const std::vector<std::pair<std::size_t, Jobs>> work(by_frame_.begin(), by_frame_.end());
    std::vector<FrameReader> readers(work.size() > 1 ? std::min(work.size(), usable_cores()) : 1);
    parallel_for(work.size(), [&](std::size_t turn, std::size_t worker) {
      // Writes to one file block each other, so work alternates between the two ends of the list.
      const std::size_t item = turn % 2 == 0 ? turn / 2 : work.size() - 1 - turn / 2;
      const Frame& frame = bundle_.index().frames[work[item].first];
      const std::string_view content = readers[worker].read(bundle_, frame);
      for (const std::size_t job : work[item].second) write_part(job, frame, content);
      if (worker == 0 && progress) progress(done_, total_);
    });
  }

 private:
  using Jobs = std::vector<std::size_t>;

  void plan(std::size_t job) {
    const Entry& entry = *jobs_[job].entry;
    if (entry.size == 0) {
      Fd file = Fd::open(jobs_[job].path, create_new);
      finish(jobs_[job], file);
      return;
    }
    const std::size_t first = bundle_.index().frame_at(entry.offset);
    const std::size_t last = bundle_.index().frame_at(entry.offset + entry.size - 1);
    for (std::size_t frame = first; frame <= last; ++frame) by_frame_[frame].push_back(job);
    parts_left_[job] = last - first + 1;
    total_ += entry.size;
    if (last > first) reserve(jobs_[job]);
  }

  // A file is open only while a part is written, so that a low `ulimit -n` does no harm.
  void write_part(std::size_t number, const Frame& frame, std::string_view content) {
    const UnpackJob& job = jobs_[number];
    const std::uint64_t begin = std::max(job.entry->offset, frame.offset);
    const std::uint64_t end =
        std::min(job.entry->offset + job.entry->size, frame.offset + frame.size);
    const bool whole = end - begin == job.entry->size;
    Fd file = Fd::open(job.path, whole ? create_new : O_RDWR);
    file.write_at(begin - job.entry->offset, content.substr(begin - frame.offset, end - begin));
    done_ += end - begin;
    if (!whole) {
      file.close();
      if (--parts_left_[number] > 0) return;
      file = Fd::open(job.path, O_RDWR);
    }
    finish(job, file);
  }

  const Bundle& bundle_;
  const std::vector<UnpackJob>& jobs_;
  std::map<std::size_t, Jobs> by_frame_;
  std::vector<std::atomic<std::size_t>> parts_left_;
  std::atomic<std::uint64_t> done_ = 0;
  std::uint64_t total_ = 0;
};

}  // namespace

void unpack(const Bundle& bundle, const std::vector<UnpackJob>& jobs, const Progress& progress) {
  Unpacker(bundle, jobs).run(progress);
}

}  // namespace kpack
