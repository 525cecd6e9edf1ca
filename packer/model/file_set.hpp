#pragma once

#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "base/path.hpp"
#include "bundle/writer.hpp"
#include "model/file_info.hpp"

namespace kpack {

// A path inside a bundle, such as "root/data/a.txt". In the packer, a plain std::string that names
// a file is a path of the build machine, and the compiler refuses one where a BundlePath is wanted.
class BundlePath : public std::string {
 public:
  BundlePath() = default;
  explicit BundlePath(std::string path) : std::string(std::move(path)) {}

  BundlePath operator/(std::string_view below) const {
    return BundlePath(normal_path(join_path(*this, below)));
  }
};

// Why something is being added, and which entry pulled it in, if any.
struct Provenance {
  Reason reason = Reason::folder;
  std::string cause;
};

// The placeholder for the file or folder `source`, which `rule` leaves out, if it is to have one.
std::optional<Placeholder> placeholder_for(const std::string& source, OmissionRule rule);

// Files for a bundle, each at its place, and what was left out. The folders above an item come by
// themselves. Adding the same thing twice does nothing, and adding two things at one path throws.
class FileSet {
 public:
  FileSet() = default;
  // A set that adds to an earlier stage's, which must outlive it and is not changed.
  static FileSet on_top_of(const FileSet& base);

  void add_folder(const BundlePath& path, const Provenance& origin = {},
                  const std::string& source = {});
  void add_link(const BundlePath& path, const std::string& target, const Provenance& origin);
  // `source` is a real path. With `part`, only those bytes of the file are packed.
  void add_file(const BundlePath& path, const std::string& source, EntryKind kind,
                const Provenance& origin, std::optional<ElfFile::Extent> part = {});
  // Adds one of kpack's own files. The bytes must outlive the set.
  void add_bytes(const BundlePath& path, std::string_view bytes, EntryKind kind);
  void add_text(const BundlePath& path, std::string text, const Provenance& origin,
                std::uint16_t mode = 0644);
  // Adds a file that was made for the packed Python.
  void add_generated(const BundlePath& path, Source source, std::uint16_t mode = 0644);
  // Puts a file of the build machine below system/, at its real path. Where `source` is a link, the
  // link comes too. Returns the path by which to load the file.
  BundlePath add_system_file(const std::string& source, EntryKind kind, const Provenance& origin);
  // Puts all the files below `folder` there, as data.
  void add_system_folder(const std::string& folder, const Provenance& origin);
  // Puts there the folders and links that lead to `path`, and returns the real path.
  std::string add_system_way(const std::string& path, const Provenance& origin);
  // Adds an item of another set.
  void add(Item item);

  [[nodiscard]] const Item* find(const std::string& entry) const;
  // The item that an entry leads to, through any links at its end.
  [[nodiscard]] const Item* follow(std::string entry) const;
  // Where the real path `source` lies among the tests, data and kernels.
  [[nodiscard]] std::optional<BundlePath> place_of(const std::string& source) const;
  // What is known of the file that an entry leads to, or null for plain data.
  [[nodiscard]] const FileInfo* info_of(const std::string& entry) const;

  // The items of this set and of those that it is on top of.
  [[nodiscard]] std::vector<const Item*> all() const;
  // The items that were added to this set itself, by entry.
  [[nodiscard]] const std::map<std::string, Item>& items() const { return items_; }

  // The same files, with the sizes that they have now, and without those that have gone.
  [[nodiscard]] FileSet refreshed() const;

  std::map<std::string, FileInfo> info;  // By entry, for each file that is more than plain data.
  std::map<std::string, Omission> omissions;  // By the entry that each would have been.
  // The entries outside the roots that must be at their old paths, by those paths.
  std::map<std::string, std::string> old_paths;
  std::map<std::string, std::string> variables;  // For the tests, unless --env sets them.
  Strings compiler_libraries;  // The paths of the shared libraries that a packed compiler links.
  Strings left_to_host;  // The names of the libraries among the tests that --host-lib matched.

 private:
  const FileSet* base_ = nullptr;
  std::map<std::string, Item> items_;
  std::unordered_map<std::string, std::string> places_;
};

}  // namespace kpack
