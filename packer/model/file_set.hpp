#pragma once

#include <map>
#include <optional>
#include <string>
#include <unordered_map>
#include <vector>

#include "bundle/writer.hpp"

namespace kpack {

// Why something is being added.
struct Provenance {
  Reason reason = Reason::folder;
  std::string cause;
};

// The items of a bundle as they are gathered. The folders above each come by themselves. Adding
// the same thing twice does nothing, and adding two things at one path throws.
class FileSet {
 public:
  void add_folder(const std::string& path, const Provenance& origin = {},
                  const std::string& source = {});
  void add_link(const std::string& path, const std::string& target, const Provenance& origin);
  // `source` is a real path. The item is returned for its mode or its extent to be changed.
  Item& add_file(const std::string& path, const std::string& source, EntryKind kind,
                 const Provenance& origin);
  // For one of our own files, whose bytes are always there.
  void add_bytes(const std::string& path, std::string_view bytes, EntryKind kind);
  // For one that was made for Python.
  void add_generated(const std::string& path, Source source, std::uint16_t mode = 0644);

  // Puts a file of the build machine below system/, at its real path. Where its own name is a link,
  // the link comes too. Gives the path by which to load it.
  std::string add_system_file(const std::string& source, EntryKind kind, const Provenance& origin);

  [[nodiscard]] const Item* find(const std::string& path) const;
  // The item that a path leads to, through any links at its end.
  [[nodiscard]] const Item* follow(std::string path) const;
  // Where a real path of the build machine lies among the tests, data and kernels.
  [[nodiscard]] std::optional<std::string> place_of(const std::string& source) const;
  [[nodiscard]] const std::map<std::string, Item>& items() const { return items_; }

 private:
  Item& add(Item item);

  std::map<std::string, Item> items_;
  std::unordered_map<std::string, std::string> places_;
};

}  // namespace kpack
