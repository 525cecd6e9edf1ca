// Collects which file each name led to in place, for the audit module to give the same answers.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "bundle/manifest.hpp"
#include "model/file_set.hpp"

namespace kpack {

class Bindings {
 public:
  explicit Bindings(const FileSet& files) : files_(files) {}

  // A binding with no requester is final, as for what is loaded at the start. Any other counts for
  // its requester, and for every object if no other requester gets another file.
  void add(Binding binding);
  // Further ways in which dlopen may ask for the library at `source`, which is packed at `path`.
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
  // As paths, each in the folder as it is given or in the real one.
  const Strings& of(const std::string& path);

 private:
  std::map<std::string, Strings> folders_;
  std::map<std::string, Strings> names_;
};

}  // namespace kpack
