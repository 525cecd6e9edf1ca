#pragma once

#include <deque>
#include <map>
#include <set>
#include <string>
#include <vector>

#include "files/references.hpp"
#include "files/rules.hpp"
#include "model/diagnostics.hpp"
#include "model/sources.hpp"
#include "options/options.hpp"

namespace kpack {

// Whether the --exclude `pattern` matches a file that has these `spellings`.
bool excludes(const std::string& pattern, const Strings& spellings);
// Whether any of `patterns` does so. Each that does is added to `used`.
bool any_excludes(const Strings& patterns, const Strings& spellings, std::set<std::string>& used);

// Reads the roots from the disk, asks rules.hpp about each file, and fills a FileSet.
//
// Two kinds of file must wait until every root has been walked. A build's program, or what git
// ignores, comes only if a test refers to it, perhaps through a file that is walked later. And a
// link stays a link only if what it leads to is packed. Any other link would dangle on the target,
// so what it leads to is packed in its place.
class Walker {
 public:
  Walker(const Options& options, const Sources& sources, const Diagnostics& diagnostics,
         FileSet& files);

  // --exclude applies only to what lies below the root.
  void add(const Root& root, const BundlePath& place, Reason reason);
  // Settles the files and the links that have waited.
  void finish();
  [[nodiscard]] const std::set<std::string>& used_excludes() const { return used_excludes_; }

 private:
  struct Node {
    const Root* root;
    Reason reason;
    std::string source;  // Real, but for a link's own name.
    BundlePath place;
    std::string typed;
    std::string folder;  // The real folder in which the name was found.
    FileFacts facts;
    bool behind_link = false;
    std::optional<OmissionRule> rule_above;  // Of a left-out folder that holds another root.
  };

  void add_folder(const Node& folder);
  void add_child(Node node);
  void add_file(Node node);
  void add_link(const Node& link);
  void link_to(const Node& node, const BundlePath& place);
  [[nodiscard]] bool is_left_out(const std::string& real, const Node& link) const;
  FileFacts::Content content_of(const Node& node, const FileInfo& info);
  bool is_excluded(const Node& node);
  [[nodiscard]] Reference reference_to(const Node& node) const;
  bool is_untracked(const std::string& path);
  void learn_what_git_ignores(const std::string& folder);
  void leave_out(const Node& node, OmissionRule rule);

  const Options& options_;
  const Sources& sources_;
  const Diagnostics& diagnostics_;
  FileSet& files_;
  const Strings host_libraries_;
  const std::set<std::string> named_;
  const std::string output_;

  std::deque<Node> links_;
  std::vector<Node> doubtful_;
  Strings walked_;
  bool has_references_ = false;
  std::set<std::string> barred_;  // No link may bring these back, or anything below them.
  std::set<std::string> left_in_trees_;
  std::set<std::string> used_excludes_;
  References references_;
  std::set<std::string> ignored_;
  Strings taken_though_ignored_;
  std::map<std::string, std::set<std::string>> tracked_;  // Names, by folder.
};

}  // namespace kpack
