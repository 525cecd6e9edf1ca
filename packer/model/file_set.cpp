#include "model/file_set.hpp"

#include "base/error.hpp"
#include "base/files.hpp"
#include "base/format.hpp"
#include "base/path.hpp"
#include "bundle/layout.hpp"

namespace kpack {
namespace {

constexpr int most_links = 40;  // As in Linux.

bool is_same(const Item& left, const Item& right) {
  if (left.entry.is_file()) return right.entry.is_file() && left.source.path == right.source.path;
  return left.entry.kind == right.entry.kind && left.entry.target == right.entry.target;
}

std::string describe(const Item& item) {
  if (item.entry.kind == EntryKind::link) return "a link to " + item.entry.target;
  return item.source.path.empty() ? "a folder" : shown_path(item.source.path);
}

FileStatus examine(const std::string& source) {
  if (const auto status = status_of(source)) return *status;
  throw os_error("read", shown_path(source));
}

}  // namespace

Item& FileSet::add(Item item) {
  const std::string path = item.entry.path;
  if (const auto parent = parent_of(path); !parent.empty()) {
    const Item* folder = find(parent);
    if (folder == nullptr || folder->entry.kind != EntryKind::folder) add_folder(parent);
  }
  if (layout::is_per_run(path) && !item.source.path.empty()) {
    places_.emplace(item.source.path, path);
  }

  const auto there = items_.find(path);
  if (there == items_.end()) return items_[path] = std::move(item);
  if (is_same(there->second, item)) return there->second;
  const bool kernel = is_within(path, layout::kernels);
  throw Error(sformat("two files for one destination, {}: {} and {}", layout::inner_path(path),
                      describe(there->second), describe(item)),
              kernel
                  ? "give --kernels a folder above both, or leave one out with --exclude"
                  : "give one another place with --data PATH:DEST, or leave it out with --exclude");
}

void FileSet::add_folder(const std::string& path, const Provenance& origin,
                         const std::string& source) {
  // The tests must be able to write to it, and we to remove it.
  const mode_t mode = source.empty() ? 0755 : (examine(source).st_mode & 0777U) | S_IRWXU;
  add({{path, EntryKind::folder, origin.reason, static_cast<std::uint16_t>(mode), origin.cause},
       {source}});
}

void FileSet::add_link(const std::string& path, const std::string& target,
                       const Provenance& origin) {
  add({{path, EntryKind::link, origin.reason, 0777, origin.cause, target}});
}

Item& FileSet::add_file(const std::string& path, const std::string& source, EntryKind kind,
                        const Provenance& origin) {
  const FileStatus status = examine(source);
  // On the target, the user owns every file.
  const mode_t needed = kind == EntryKind::program || (status.st_mode & 0111U) != 0 ? 0500 : 0400;
  const auto mode = static_cast<std::uint16_t>((status.st_mode & 0777U) | needed);
  return add({{path,
               kind,
               origin.reason,
               mode,
               origin.cause,
               {},
               static_cast<std::uint64_t>(status.st_size)},
              {source, status}});
}

void FileSet::add_bytes(const std::string& path, std::string_view bytes, EntryKind kind) {
  const std::uint16_t mode = kind == EntryKind::data ? 0644 : 0755;
  add({{path, kind, Reason::loader, mode, {}, {}, bytes.size()}, {.bytes = bytes}});
}

void FileSet::add_generated(const std::string& path, Source source, std::uint16_t mode) {
  add({{path, EntryKind::data, Reason::python, mode, {}, {}, source.bytes.size()},
       std::move(source)});
}

std::string FileSet::add_system_file(const std::string& source, EntryKind kind,
                                     const Provenance& origin) {
  const std::string real = real_path(source);
  const std::string named = join_path(real_path(parent_of(source)), name_of(source));
  add_file(layout::system + real, real, kind, origin);
  if (named != real) {
    add_link(layout::system + named, relative_path(real, parent_of(named)), origin);
  }
  return layout::system + named;
}

const Item* FileSet::find(const std::string& path) const {
  const auto found = items_.find(path);
  return found != items_.end() ? &found->second : nullptr;
}

const Item* FileSet::follow(std::string path) const {
  for (int links = 0; links < most_links; ++links) {
    const Item* item = find(path);
    if (item == nullptr || item->entry.kind != EntryKind::link) return item;
    if (item->entry.target.starts_with('/')) break;
    path = normal_path(join_path(parent_of(path), item->entry.target));
  }
  return nullptr;
}

std::optional<std::string> FileSet::place_of(const std::string& source) const {
  const auto found = places_.find(source);
  if (found == places_.end()) return std::nullopt;
  return found->second;
}

}  // namespace kpack
