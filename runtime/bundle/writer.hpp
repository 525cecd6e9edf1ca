#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/fd.hpp"
#include "base/parallel.hpp"
#include "bundle/codec.hpp"
#include "bundle/index.hpp"
#include "bundle/manifest.hpp"

namespace kpack {

// Where an entry's content comes from: first `bytes`, and then a part of the file at `path`.
struct Source {
  std::string path;
  FileStatus status{};  // The file's status when the plan was made, to detect changes.
  std::uint64_t offset = 0;
  std::string_view bytes;
  // Keeps `bytes` alive, or a temporary file at `path`. Null if they last anyway.
  std::shared_ptr<const void> owner;
  // If set, it changes the `bytes` that were read from `offset` of the file, on any thread.
  std::function<void(std::uint64_t offset, std::span<char> bytes)> edit;
};

struct Item {
  Entry entry;  // Complete except for the offset and the digest.
  Source source;
};

// Everything that a bundle will hold.
struct Plan {
  Manifest manifest;
  std::vector<Item> items;  // Each item's folder is an item too.
};

// Writes `launcher` and then `plan` to `output`, compressed at the zstd level `level`. `earlier` is
// the path of a bundle whose frames may be copied to save time. The bytes written depend neither on
// `earlier` nor on the order of the plan's items.
void write_bundle(const Fd& output, std::string_view launcher, const Plan& plan,
                  int level = default_level, const Progress& progress = {},
                  const std::string& earlier = {});

}  // namespace kpack
