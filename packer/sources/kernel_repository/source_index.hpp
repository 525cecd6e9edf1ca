// Which of a repository's files a source may include.
//
// A build tool goes by files' times, and so misses a change that keeps an old time, as `cp -p` and
// tar do. A digest of the files that a source needs shows every change. An #include is matched by
// the file's name alone, which may find too many files, and then only makes a build slower.
#pragma once

#include <map>
#include <set>
#include <string>

#include "base/path.hpp"
#include "base/text.hpp"

namespace kpack {

class SourceIndex {
 public:
  // Indexes the files below the folder `top`, and the `listed` files, which may lie behind links.
  SourceIndex(std::string top, const Strings& listed);

  [[nodiscard]] const std::string& top() const { return top_; }
  [[nodiscard]] std::string inner_path(const std::string& path) const {
    return relative_path(path, top_);
  }
  // Returns `source` and every file that it may include, directly or not.
  [[nodiscard]] std::set<std::string> needed_by(const std::string& source) const;
  // Returns a digest of the paths and contents of those files.
  [[nodiscard]] std::string digest_for(const std::string& source) const;

 private:
  struct Scan {
    std::string digest;
    Strings included_names;
  };
  const Scan& scan(const std::string& path) const;

  std::string top_;
  std::map<std::string, std::set<std::string>> by_name_;
  mutable std::map<std::string, Scan> scans_;
};

// Writes `text` to `path` unless the file holds that text already, and so keeps its time.
void write_if_changed(const std::string& path, std::string_view text);

}  // namespace kpack
