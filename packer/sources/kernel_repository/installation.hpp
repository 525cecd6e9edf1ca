// What an extension is built against: a Python, its PyTorch, and the libraries that build.toml
// depends on. kpack downloads nothing, so each must be on this machine.
#pragma once

#include <map>
#include <string>

#include "model/diagnostics.hpp"
#include "options/options.hpp"
#include "sources/kernel_repository/build_file.hpp"

namespace kpack {

class Installation {
 public:
  // Asks the Python that the tests will use. Throws if that Python lacks PyTorch or its headers.
  explicit Installation(const Options& options);

  // Returns what texts/ask_torch.py printed for `key`, or "".
  [[nodiscard]] std::string fact(const std::string& key) const;
  [[nodiscard]] std::string torch_folder() const { return fact("torch"); }
  [[nodiscard]] std::string torch_version() const { return fact("__version__"); }
  // The flags with which any code that uses this PyTorch's headers must be compiled.
  [[nodiscard]] Strings torch_flags() const;
  // Returns the include folders for an item of `depends`. Throws if the library is not found.
  [[nodiscard]] Strings headers_of(const PlacedText& dependency, const Logger& warn) const;

  // Runs the Python `script` in `folder`, and returns its output. If the script fails, the error
  // says that kpack cannot do `action`.
  std::string run(std::string_view script, const Strings& arguments, const std::string& folder,
                  const std::string& action) const;

  std::string python;

 private:
  const Options& options_;
  std::map<std::string, std::string> facts_;
};

// Returns the value that -D gives `name`, or else that of the environment's `variable`, or "".
std::string definition_of(const Options& options, const std::string& name,
                          const std::string& variable);

// Returns "2.9" for 2.9.1+cu128, and "13.0" for 13.
std::string major_and_minor(const std::string& version);

// Throws if `version` is outside `range`. `subject` names what has that version.
void check_version(const VersionRange& range, const std::string& version,
                   const std::string& subject, const std::string& hint);

}  // namespace kpack
