#pragma once

#include <deque>
#include <map>
#include <set>
#include <string>

#include "model/file_info.hpp"
#include "model/file_set.hpp"
#include "sources/pack_options.hpp"

namespace kpack {

// Copies folders and files into the contents, in their layout.
//
// A link to something that is packed stays a link. A link to anything else would dangle on the
// target, so what it leads to is packed in its place. Only after all inputs is it known which is
// which, so links wait for finish().
class Walker {
 public:
  Walker(const PackOptions& options, FileSet& contents, ElfFiles& elf_files, Notes& notes);

  // `typed` is the path as the user gave it. Patterns apply only to what lies below it.
  void add(const std::string& typed, const std::string& destination, Reason reason);
  // These real paths are left out, without a word, of the folders that are added.
  void pass_over(std::set<std::string> paths) { passed_over_.merge(paths); }
  void finish();
  void warn_of_unused_patterns();

  // Of each file that is more than plain data, by its path in the bundle.
  [[nodiscard]] const std::map<std::string, FileInfo>& facts() const { return facts_; }

  [[nodiscard]] const Strings& left_to_host() const { return left_to_host_; }

 private:
  struct Node {
    std::string source;  // Real, but for a link's own name.
    std::string destination;
    std::string typed;
    Reason reason;
    std::string folder;  // The real one in which its name was found.
    bool behind_link = false;
  };

  void add_folder(const Node& folder);
  void add_child(const Node& node);
  void add_file(const Node& node);
  void add_link(const Node& link);
  void link_to(const Node& node, const std::string& place);
  bool is_excluded(const Node& node);
  void leave_out(const Node& node, std::string_view why);

  const PackOptions& options_;
  FileSet& contents_;
  ElfFiles& elf_files_;
  Notes& notes_;
  std::string output_;
  std::deque<Node> links_;
  std::set<std::string> omitted_;  // Sources that no link may bring back.
  std::set<std::string> passed_over_;
  std::set<std::string> used_patterns_;
  Strings left_to_host_;
  std::map<std::string, FileInfo> facts_;
};

}  // namespace kpack
