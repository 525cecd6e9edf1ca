#include "cli/core_root.hpp"

#include "base/files.hpp"
#include "base/format.hpp"
#include "base/path.hpp"
#include "bundle/layout.hpp"
#include "bundle/unpack.hpp"
#include "cache/places.hpp"
#include "report/terminal.hpp"

namespace kpack {
namespace {

constexpr std::uint64_t largest_source = 32'000'000;
// A library's relative path may start with ".." this many times.
constexpr int depth_of_working_folder = 32;

constexpr const char* same_bundle_hint =
    "give the very bundle that ran on the target, since a later build does not fit the core";

// Returns "root/a" for "CACHE/runs/NAME/root/a", and likewise for a library tree. Returns "" for a
// path that does not lie in a cache.
std::string entry_in_cache(std::string_view path) {
  constexpr std::string_view deleted = " (deleted)";
  if (path.ends_with(deleted)) path.remove_suffix(deleted.size());
  const Strings names = split(path, "/");
  for (auto name = names.begin(); names.end() - name > 2; ++name) {
    if ((*name == "runs" && is_named_by_digest(name[1], 8)) ||
        (*name == "trees" && is_named_by_digest(name[1])))
      return join({name + 2, names.end()}, "/");
  }
  return {};
}

// Whether gdb may look for `entry` although the process had not mapped it.
bool is_read_by_gdb(const Entry& entry) {
  if (!layout::is_the_users(entry.path)) return name_of(entry.path) == "libthread_db.so.1";
  return matches_any({"*.debug", "*.dbg", "*.dwo", "*.dwp"}, entry.path) ||
         (entry.kind == EntryKind::data && entry.size <= largest_source);
}

// A PIE is relocated by gdb only if its program headers are those in the core, and unpacking on the
// target changed them: see append_interpreter().
void copy_program_headers(std::string_view image, const std::string& program) {
  const ElfView loaded(image);
  const Elf64_Ehdr& header = loaded.header();
  Fd::open(program, O_WRONLY)
      .write_at(header.e_phoff,
                loaded.bytes().slice(header.e_phoff, header.e_phnum * sizeof(Elf64_Phdr)));
}

}  // namespace

CoreRoot::CoreRoot(const Bundle& bundle, const CoreFile& core, std::string folder)
    : bundle_(bundle), core_(core), folder_(std::move(folder)) {
  find_entries();
  unpack_files();
  check_builds();
  make_folders(sysroot());
  make_folders(working_folder());
  for (const auto& [path, entry] : mapped_) link(path, *entry);
  for (const auto& [name, mapping] : core_.libraries()) {
    if (const auto found = mapped_.find(mapping->path); found != mapped_.end()) {
      link(name, *found->second);
    } else if (!is_within(entry_in_cache(mapping->path), layout::loader)) {
      missing_.insert(mapping->path);
    }
  }
}

std::string CoreRoot::path_of(const std::string& entry) const {
  return join_path(folder_, "files/" + entry);
}

std::string CoreRoot::sysroot() const {
  return join_path(folder_, "target");
}

std::string CoreRoot::working_folder() const {
  return join_path(folder_, join(Strings(depth_of_working_folder, "_"), "/"));
}

void CoreRoot::find_entries() {
  std::map<std::string_view, const Entry*> files;
  for (const Entry& entry : bundle_.index().entries) {
    if (entry.is_file()) files[entry.path] = &entry;
  }
  for (const CoreFile::Mapping& mapping : core_.mappings()) {
    const auto found = files.find(entry_in_cache(mapping.path));
    if (found != files.end()) mapped_[mapping.path] = found->second;
  }
  const std::string& path = core_.program()->path;
  if (mapped_.contains(path)) {
    program_ = mapped_.at(path);
  } else if (const std::string entry = entry_in_cache(path); !entry.empty()) {
    throw Error(sformat("the core is of {}, which is not in {}", layout::short_name(entry),
                        bundle_.file().name()),
                same_bundle_hint);
  } else {
    throw Error(sformat("the core is of {}, which is not a packed program", path),
                "open the core with gdb on the machine that has that program");
  }
}

void CoreRoot::unpack_files() const {
  std::set<const Entry*> mapped;
  for (const auto& [path, entry] : mapped_) mapped.insert(entry);
  const auto leave_writable = [](const Entry& entry) {
    return [&entry](Fd& file) { file.set_modified(entry.modified.value_or(0)); };
  };
  std::vector<UnpackJob> jobs;
  for (const Entry& entry : bundle_.index().entries) {
    const bool is_link = entry.kind == EntryKind::link && layout::is_the_users(entry.path);
    if (!is_link && !mapped.contains(&entry) && !(entry.is_file() && is_read_by_gdb(entry)))
      continue;
    const std::string path = path_of(entry.path);
    make_folders(parent_of(path));
    is_link ? make_link(entry.target, path) : jobs.push_back({&entry, path, leave_writable(entry)});
  }
  unpack(bundle_, jobs, progress_bar("unpacking", true));
  clear_status();
}

// Linux puts the first page of each ELF file into a core, and that page has the file's build id.
void CoreRoot::check_builds() {
  for (const CoreFile::Mapping& mapping : core_.mappings()) {
    const auto found = mapped_.find(mapping.path);
    if (!mapping.has_file_start || found == mapped_.end()) continue;
    const Entry& entry = *found->second;
    const MappedFile file(Fd::open(path_of(entry.path)));
    if (!file.bytes().starts_with(ELFMAG "\2\1")) continue;  // 64-bit and little-endian.
    const std::string_view image = core_.memory_at(mapping.start);
    const Likeness likeness = compare_with_image(file.bytes(), image);
    if (is_within(entry.path, layout::loader)) {
      // The same tests may have been packed by another version of kpack.
      if (likeness == Likeness::different) mapped_.erase(found);
    } else if (likeness == Likeness::different) {
      throw Error(sformat("the core is from another build of {} than the one in {}",
                          layout::short_name(entry.path), bundle_.file().name()),
                  same_bundle_hint);
    } else if (likeness == Likeness::unknown) {
      unchecked_.insert(layout::short_name(entry.path));
    }
    if (&entry == program_ && image.starts_with(ELFMAG)) copy_program_headers(image, program());
  }
}

// Makes `target_path` lead to `entry`. The path comes from the core, so it is followed name by
// name, and dropped if it climbs out of the folder or passes through a file.
void CoreRoot::link(const std::string& target_path, const Entry& entry) const {
  std::string path = target_path.starts_with('/') ? sysroot() : working_folder();
  for (const auto& name : split(target_path, "/")) {
    if (!link_status_of(path)) make_folder(path);
    if (!is_folder(path)) return;
    if (!name.empty()) path = normal_path(join_path(path, name));
    if (path == folder_) return;
  }
  if (!link_status_of(path)) make_link(path_of(entry.path), path);
}

}  // namespace kpack
