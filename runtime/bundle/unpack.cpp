#include "bundle/unpack.hpp"

#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <map>

#include "base/files.hpp"
#include "base/format.hpp"
#include "base/path.hpp"
#include "base/sparse.hpp"

namespace kpack {
namespace {

constexpr int create_new = O_RDWR | O_CREAT | O_EXCL;

void finish(const UnpackJob& job, Fd& file) {
  if (job.finish) {
    job.finish(file);
  } else {
    file.set_mode(job.entry->mode);
    if (job.entry->modified) file.set_modified(*job.entry->modified);
  }
  if (file) file.close();
}

// Only a pruned library gets holes. Other files have too few zeros to repay the search.
bool has_holes(const Bundle& bundle, const UnpackJob& job) {
  return bundle.manifest().gpu.blanked.contains(job.entry->path);
}

// Creates the file of `job` at its full size. That speeds up parallel writes, and detects a full
// disk early.
void reserve(const Bundle& bundle, const UnpackJob& job) {
  const Fd file = Fd::open(job.path, create_new);
  if (has_holes(bundle, job)) return extend_file(file, job.entry->size);
  if (fallocate(file.get(), 0, 0, static_cast<off_t>(job.entry->size)) != 0 &&
      (errno == ENOSPC || errno == EDQUOT)) {
    throw os_error("write", job.path);
  }
}

// Writes the part of the file of `job` that lies in `frame`, whose bytes are `content`, and returns
// the part's size. `parts_left` counts the file's unwritten parts. A file is open only while a part
// is written, so that a low `ulimit -n` does no harm.
std::uint64_t write_part(const Bundle& bundle, const UnpackJob& job, const Frame& frame,
                         std::string_view content, std::atomic<std::size_t>& parts_left) {
  const std::uint64_t begin = std::max(job.entry->offset, frame.offset);
  const std::uint64_t size =
      std::min(job.entry->offset + job.entry->size, frame.offset + frame.size) - begin;
  const bool whole = size == job.entry->size;
  Fd file = Fd::open(job.path, whole ? create_new : O_RDWR);
  const std::string_view bytes = content.substr(begin - frame.offset, size);
  if (has_holes(bundle, job)) {
    if (whole) extend_file(file, size);
    write_sparse(file, begin - job.entry->offset, bytes);
  } else {
    file.write_at(begin - job.entry->offset, bytes);
  }
  if (!whole) {
    file.close();
    if (--parts_left > 0) return size;
    file = Fd::open(job.path, O_RDWR);
  }
  finish(job, file);
  return size;
}

void write_entries(const Bundle& bundle, const std::string& folder, const Progress& progress) {
  std::uint64_t needed = 0;
  for (const Entry& entry : bundle.index().entries) needed += entry.size;
  if (const auto free = free_space(folder); free && *free < needed) {
    throw Error(sformat("{} has {} free, and the files take {}", folder, human_size(*free),
                        human_size(needed)),
                "free some space there, or choose another place");
  }
  std::vector<UnpackJob> jobs;
  for (const Entry& entry : bundle.index().entries) {
    const std::string path = join_path(folder, entry.path);
    if (entry.kind == EntryKind::folder) make_folder(path, entry.mode | S_IRWXU);
    if (entry.is_file()) jobs.push_back({&entry, path});
  }
  unpack(bundle, jobs, progress);
  // Links come last, so that nothing can be written through one.
  for (const Entry& entry : bundle.index().entries) {
    if (entry.kind == EntryKind::link) make_link(entry.target, join_path(folder, entry.path));
  }
}

}  // namespace

void unpack(const Bundle& bundle, const std::vector<UnpackJob>& jobs, const Progress& progress) {
  std::map<std::size_t, std::vector<std::size_t>> jobs_by_frame;
  std::vector<std::atomic<std::size_t>> parts_left(jobs.size());
  std::uint64_t total = 0;
  for (std::size_t job = 0; job < jobs.size(); ++job) {
    const Entry& entry = *jobs[job].entry;
    if (entry.size == 0) {
      Fd file = Fd::open(jobs[job].path, create_new);
      finish(jobs[job], file);
      continue;
    }
    const std::size_t first = bundle.index().frame_at(entry.offset);
    const std::size_t last = bundle.index().frame_at(entry.offset + entry.size - 1);
    for (std::size_t frame = first; frame <= last; ++frame) jobs_by_frame[frame].push_back(job);
    parts_left[job] = last - first + 1;
    total += entry.size;
    if (last > first) reserve(bundle, jobs[job]);
  }

  const std::vector work(jobs_by_frame.begin(), jobs_by_frame.end());
  std::vector<FrameReader> readers(work.size() > 1 ? std::min(work.size(), usable_cores()) : 1);
  std::atomic<std::uint64_t> done = 0;
  parallel_for(work.size(), [&](std::size_t turn, std::size_t worker) {
    // Writes to one file block each other, so work alternates between the two ends of the list.
    const auto& [number, its_jobs] = work[turn % 2 == 0 ? turn / 2 : work.size() - 1 - turn / 2];
    const Frame& frame = bundle.index().frames[number];
    const std::string_view content = readers[worker].read(bundle, frame);
    for (const std::size_t job : its_jobs)
      done += write_part(bundle, jobs[job], frame, content, parts_left[job]);
    if (worker == 0 && progress) progress(done, total);
  });
}

void extract(const Bundle& bundle, const std::string& folder, const Progress& progress) {
  if (folder.empty()) throw usage_error("the folder to extract into has no name", "name a folder");
  const bool existed = link_status_of(folder).has_value();
  if (existed && (!is_folder(folder) || !list_folder(folder).empty())) {
    throw usage_error(sformat("{} is there already, and is not an empty folder", folder),
                      "name a new or empty folder");
  }
  make_folders(folder);
  try {
    write_entries(bundle, folder, progress);
  } catch (...) {
    for (const Entry& entry : bundle.index().entries) {
      if (parent_of(entry.path).empty()) remove_tree(join_path(folder, entry.path));
    }
    if (!existed) rmdir(folder.c_str());
    throw;
  }
}

void verify(const Bundle& bundle, const Progress& progress) {
  const Index& index = bundle.index();
  const auto check = [&](const Entry& entry, const Digest& found) {
    if (found != entry.digest) {
      throw damaged(bundle.file(), sformat("{} fails its check", entry.path));
    }
  };

  std::vector<std::vector<const Entry*>> small_files(index.frames.size());
  for (const Entry& entry : index.entries) {
    if (!entry.is_file() || entry.size == 0) continue;
    if (entry.size >= large_file) {
      check(entry, digest_from_frames(index, entry));
    } else {
      small_files[index.frame_at(entry.offset)].push_back(&entry);
    }
  }

  std::vector<FrameReader> readers(usable_cores());
  std::atomic<std::uint64_t> done = 0;
  parallel_for(index.frames.size(), [&](std::size_t number, std::size_t worker) {
    const Frame& frame = index.frames[number];
    const std::string_view content = readers[worker].read(bundle, frame);
    for (const Entry* entry : small_files[number]) {
      check(*entry, digest_of(content.substr(entry->offset - frame.offset, entry->size)));
    }
    done += frame.packed_size;
    if (worker == 0 && progress) progress(done, index.payload_size());
  });
}

}  // namespace kpack
