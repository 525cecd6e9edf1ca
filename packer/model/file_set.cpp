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

std::optional<Placeholder> placeholder_for(const std::string& source, OmissionRule rule) {
  using enum OmissionRule;
  const auto status = status_of(source);
  // The target's own library must be found past the first two, and a tool makes its cache anew.
  if (!status || rule == driver || rule == host_library || rule == excluded ||
      (rule == cache && name_of(source).starts_with('.')))
    return std::nullopt;
  const auto mode = static_cast<std::uint16_t>(status->st_mode & 0777U);
  if (S_ISDIR(status->st_mode)) return Placeholder{true, mode};
  // The size of a secret is secret too, and that of a build's log differs at every build.
  const auto size = static_cast<std::uint64_t>(status->st_size);
  if (rule != object && rule != unreferenced && rule != ignored && rule != not_imported)
    return Placeholder{false, mode, std::min<std::uint64_t>(size, 1)};
  return Placeholder{false, mode, size, modified_at(*status)};
}

FileSet FileSet::on_top_of(const FileSet& base) {
  FileSet files;
  files.base_ = &base;
  files.info = base.info;
  files.old_paths = base.old_paths;
  return files;
}

void FileSet::add(Item item) {
  const std::string path = item.entry.path;
  if (const auto parent = parent_of(path); !parent.empty()) {
    const Item* folder = find(parent);
    if (folder == nullptr || folder->entry.kind != EntryKind::folder)
      add_folder(BundlePath(parent));
  }
  if (layout::is_per_run(path) && !item.source.path.empty()) {
    places_.emplace(item.source.path, path);
  }

  const Item* there = find(path);
  if (there == nullptr) return static_cast<void>(items_.emplace(path, std::move(item)));
  if (is_same(*there, item)) return;
  const bool kernel = is_within(path, layout::kernels);
  throw Error(sformat("two files for one destination, {}: {} and {}", layout::inner_path(path),
                      describe(*there), describe(item)),
              kernel
                  ? "give --kernels a folder above both, or leave one out with --exclude"
                  : "give one another place with --data PATH:DEST, or leave it out with --exclude");
}

void FileSet::add_folder(const BundlePath& path, const Provenance& origin,
                         const std::string& source) {
  // The tests must be able to write to the folder, and the launcher to remove it.
  const mode_t mode = source.empty() ? 0755 : (examine(source).st_mode & 0777U) | S_IRWXU;
  add({{path, EntryKind::folder, origin.reason, static_cast<std::uint16_t>(mode), origin.cause},
       {source}});
}

void FileSet::add_link(const BundlePath& path, const std::string& target,
                       const Provenance& origin) {
  add({{path, EntryKind::link, origin.reason, 0777, origin.cause, target}});
}

void FileSet::add_file(const BundlePath& path, const std::string& source, EntryKind kind,
                       const Provenance& origin, std::optional<ElfFile::Extent> part) {
  const FileStatus status = examine(source);
  // On the target, the user owns every file.
  const mode_t needed = kind == EntryKind::program || (status.st_mode & 0111U) != 0 ? 0500 : 0400;
  const auto mode = static_cast<std::uint16_t>((status.st_mode & 0777U) | needed);
  const auto [offset, size] =
      part.value_or(ElfFile::Extent{0, static_cast<std::uint64_t>(status.st_size)});
  add({{path, kind, origin.reason, mode, origin.cause, {}, size}, {source, status, offset}});
}

void FileSet::add_bytes(const BundlePath& path, std::string_view bytes, EntryKind kind) {
  const std::uint16_t mode = kind == EntryKind::data ? 0644 : 0755;
  add({{path, kind, Reason::loader, mode, {}, {}, bytes.size()}, {.bytes = bytes}});
}

void FileSet::add_text(const BundlePath& path, std::string text, const Provenance& origin,
                       std::uint16_t mode) {
  const auto kept = std::make_shared<const std::string>(std::move(text));
  add({{path, EntryKind::data, origin.reason, mode, origin.cause, {}, kept->size()},
       {.bytes = *kept, .owner = kept}});
}

void FileSet::add_generated(const BundlePath& path, Source source, std::uint16_t mode) {
  add({{path, EntryKind::data, Reason::python, mode, {}, {}, source.bytes.size()},
       std::move(source)});
}

BundlePath FileSet::add_system_file(const std::string& source, EntryKind kind,
                                    const Provenance& origin) {
  const std::string real = real_path(source);
  const std::string named = join_path(real_path(parent_of(source)), name_of(source));
  BundlePath path(layout::system + named);
  add_file(BundlePath(layout::system + real), real, kind, origin);
  if (named != real) add_link(path, relative_path(real, parent_of(named)), origin);
  return path;
}

void FileSet::add_system_folder(const std::string& folder, const Provenance& origin) {
  add_folder(BundlePath(layout::system + folder));
  for (const auto& name : list_folder(folder)) {
    const std::string path = join_path(folder, name);
    if (is_file(path)) add_system_file(path, EntryKind::data, origin);
    if (is_folder(path) && !read_link(path)) add_system_folder(path, origin);
  }
}

std::string FileSet::add_system_way(const std::string& path, const Provenance& origin) {
  std::string real = "/";
  for (const auto& name : split(path, "/")) {
    const std::string next = normal_path(join_path(real, name));
    const std::string target = read_link(next) ? real_path(next) : next;
    if (target != next)
      add_link(BundlePath(layout::system + next), relative_path(target, real), origin);
    real = target;
    if (real != "/" && is_folder(real)) add_folder(BundlePath(layout::system + real));
  }
  return real;
}

const Item* FileSet::find(const std::string& entry) const {
  const auto found = items_.find(entry);
  if (found != items_.end()) return &found->second;
  return base_ != nullptr ? base_->find(entry) : nullptr;
}

std::vector<const Item*> FileSet::all() const {
  std::vector<const Item*> items = base_ != nullptr ? base_->all() : std::vector<const Item*>{};
  for (const auto& named : items_) items.push_back(&named.second);
  return items;
}

const Item* FileSet::follow(std::string entry) const {
  for (int links = 0; links < most_links; ++links) {
    const Item* item = find(entry);
    if (item == nullptr || item->entry.kind != EntryKind::link) return item;
    if (item->entry.target.starts_with('/')) break;
    entry = normal_path(join_path(parent_of(entry), item->entry.target));
  }
  return nullptr;
}

std::optional<BundlePath> FileSet::place_of(const std::string& source) const {
  if (auto place = base_ != nullptr ? base_->place_of(source) : std::nullopt) return place;
  const auto found = places_.find(source);
  if (found == places_.end()) return std::nullopt;
  return BundlePath(found->second);
}

const FileInfo* FileSet::info_of(const std::string& entry) const {
  const Item* file = follow(entry);
  const auto found = file != nullptr ? info.find(file->entry.path) : info.end();
  return found != info.end() ? &found->second : nullptr;
}

FileSet FileSet::refreshed() const {
  FileSet now = *this;
  for (const auto& [path, item] : items_) {
    if (!item.entry.is_file() || item.source.path.empty()) continue;
    now.items_.erase(path);
    now.places_.erase(item.source.path);
    if (is_file(item.source.path)) {
      now.add_file(BundlePath(path), item.source.path, item.entry.kind,
                   {item.entry.reason, item.entry.cause});
    } else {
      now.info.erase(path);
    }
  }
  return now;
}

}  // namespace kpack
