#include "bundle/verify.hpp"

#include <algorithm>
#include <atomic>

#include "base/format.hpp"
#include "base/parallel.hpp"

namespace kpack {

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
