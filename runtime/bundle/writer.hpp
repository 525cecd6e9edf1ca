#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "base/fd.hpp"
#include "bundle/codec.hpp"
#include "bundle/index.hpp"
#include "bundle/manifest.hpp"
#include "bundle/progress.hpp"

namespace kpack {

// Where an entry's content comes from: a part of a file or, with no path, bytes in memory.
struct Source {
  std::string path;
  FileStatus status{};  // As it was when the plan was made.
  std::uint64_t offset = 0;
  std::string_view bytes;
  std::shared_ptr<const void> owner;  // Of those, unless they are always there.
};

struct Item {
  Entry entry;  // All but its offset and digest.
  Source source;
};

// All that a bundle will hold.
struct Plan {
  Manifest manifest;
  std::vector<Item> items;  // Each item's folder is an item too.
};

// The order of the items does not matter. Nor does `earlier`, a bundle whose frames may be copied,
// but for the time that it saves.
void write_bundle(const Fd& output, std::string_view launcher, const Plan& plan,
                  int level = default_level, const Progress& progress = {},
                  const std::string& earlier = {});

}  // namespace kpack
