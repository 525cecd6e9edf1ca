// Collects which file each name led to in place, for the audit module to give the same answers.
#pragma once

#include <deque>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "bundle/manifest.hpp"
#include "libraries/search.hpp"
#include "model/file_set.hpp"

namespace kpack {

class Bindings {
 public:
  explicit Bindings(const FileSet& files) : files_(files) {}

  // A binding with no requester is final, as for what is loaded at the start. Any other counts for
  // its requester, and for every object if no other requester gets another file.
  void add(Binding binding);
  // Adds the other names by which dlopen may ask for the library `source`, packed at `path`.
  void add_spellings(const std::string& source, const std::string& path);

  [[nodiscard]] bool has(const std::string& name) const { return answers_.contains(name); }
  [[nodiscard]] std::optional<std::string> path_of(const std::string& name) const;
  [[nodiscard]] std::vector<Binding> list() const;

 private:
  [[nodiscard]] bool agree(const std::vector<Binding>& answers) const;

  const FileSet& files_;
  std::map<std::string, std::vector<Binding>> answers_;
  std::map<std::string, std::vector<Binding>> spellings_;
};

// The names that a library has in its folder: libz.so, libz.so.1 and libz.so.1.2.13.
class LibraryNames {
 public:
  // Returns the names as paths, both in the folder of `path` and in its real folder.
  const Strings& of(const std::string& path);

 private:
  std::map<std::string, Strings> folders_;
  std::map<std::string, Strings> names_;
};

// Marks the bindings of site libraries, such as MPI, as fallbacks for the host's copies, along with
// the libraries that only they load. The entries in `ours` are never marked.
void mark_site_libraries(const std::deque<Loaded>& process, const std::set<std::string>& ours,
                         std::vector<Binding>& bindings);

}  // namespace kpack
