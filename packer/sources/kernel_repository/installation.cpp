#include "sources/kernel_repository/installation.hpp"

#include "base/files.hpp"
#include "base/format.hpp"
#include "base/path.hpp"
#include "base/user_input.hpp"
#include "process/spawn.hpp"
#include "sources/kernel_repository/texts.hpp"
#include "sources/pytest/survey.hpp"

namespace kpack {
namespace {

// kernel-builder's own CMake takes CUTLASS from the folder that this variable names.
constexpr const char* cutlass_variable = "CUTLASS_SRC_DIR";

// Returns the version of the CUTLASS in `folder`, or "" if it is too old to have a version.h.
std::string cutlass_version(const std::string& folder) {
  std::map<std::string, std::string> macros;
  for (const auto& line :
       lines_of(try_read_file(folder + "/include/cutlass/version.h").value_or(""))) {
    const Strings parts = words(line);
    if (parts.size() == 3 && parts[0] == "#define") macros[parts[1]] = parts[2];
  }
  if (!macros.contains("CUTLASS_MAJOR")) return {};
  return sformat("{}.{}", macros["CUTLASS_MAJOR"], macros["CUTLASS_MINOR"]);
}

bool has_cutlass(const std::string& folder) {
  return is_file(folder + "/include/cutlass/cutlass.h");
}

Strings cutlass_headers(const std::string& folder) {
  return {folder + "/include", folder + "/tools/util/include"};
}

}  // namespace

Installation::Installation(const Options& options)
    : python(choose_python(options).value_or("")), options_(options) {
  if (python.empty()) {
    throw Error("the kernel needs Python, and no python3 is on PATH",
                "name one with --python PATH");
  }
  for (const auto& line :
       split(run(texts::ask_torch, {}, absolute_path(""), "find PyTorch"), "\n")) {
    const auto equals = line.find('=');
    if (equals != std::string::npos) facts_[line.substr(0, equals)] = line.substr(equals + 1);
  }
  if (torch_folder().empty()) {
    throw Error(sformat("the kernel is built against PyTorch, and {} has none", python),
                "install torch there, or name another environment with --python PATH");
  }
  if (!is_file(join_path(fact("python_headers"), "Python.h"))) {
    throw Error(sformat("the kernel needs Python.h, which is not in {}", fact("python_headers")),
                "install Python's headers, such as the package python3-dev");
  }
}

std::string Installation::fact(const std::string& key) const {
  return facts_.contains(key) ? facts_.at(key) : "";
}

Strings Installation::torch_flags() const {
  const bool needs_20 = !is_older_version(major_and_minor(torch_version()), "2.12");
  Strings flags{needs_20 ? "-std=c++20" : "-std=c++17"};
  // Up to 2.6, most wheels use libstdc++'s old strings.
  const auto config = try_read_file(torch_folder() + "/share/cmake/Torch/TorchConfig.cmake");
  if (contains(config.value_or(""), "_GLIBCXX_USE_CXX11_ABI=0"))
    flags.emplace_back("-D_GLIBCXX_USE_CXX11_ABI=0");
  return flags;
}

Strings Installation::headers_of(const PlacedText& dependency, const Logger& warn) const {
  if (dependency.text == "torch") return {};
  if (!matches_glob("cutlass_[0-9]*", dependency.text)) {
    warn(sformat("{}: kpack does not supply {}; if the build lacks its headers, add them with -D",
                 dependency.place, dependency.text));
    return {};
  }
  const std::string wanted =
      replace_all(dependency.text.substr(dependency.text.find('_') + 1), "_", ".");
  const std::string hint =
      sformat("name a checkout of CUTLASS {} with -D {}=FOLDER", wanted, cutlass_variable);
  if (const std::string named = definition_of(options_, cutlass_variable, cutlass_variable);
      !named.empty()) {
    if (!has_cutlass(named))
      throw Error(sformat("{} is {}, which has no include/cutlass", cutlass_variable, named), hint);
    if (const std::string version = cutlass_version(named); !version.empty() && version != wanted) {
      warn(sformat("{}: the kernel asks for CUTLASS {}, and is built with the {} in {}",
                   dependency.place, wanted, version, named));
    }
    return cutlass_headers(real_path(named));
  }
  std::string others;
  // The first is the wheel nvidia-cutlass, and the second is conda's package.
  for (const std::string& folder :
       Strings{fact("cutlass_library") + "/source", fact("prefix"), "/usr/local", "/usr"}) {
    if (!has_cutlass(folder)) continue;
    if (cutlass_version(folder) == wanted) return cutlass_headers(folder);
    others += sformat("\n  {} has another version", folder);
  }
  throw Error(sformat("{}: CUTLASS {} was not found, and kpack downloads nothing{}",
                      dependency.place, wanted, others),
              hint + ", or install that version of nvidia-cutlass beside PyTorch");
}

std::string Installation::run(std::string_view script, const Strings& arguments,
                              const std::string& folder, const std::string& action) const {
  Command command{{python, "-B", "-c", std::string(script)}, Environment::inherited(), folder};
  command.arguments.insert(command.arguments.end(), arguments.begin(), arguments.end());
  const auto [ending, output] = run_captured(command, 0);
  if (ending.exited_with(0)) return output;
  throw Error(sformat("cannot {}: {} {}\n{}", action, python, ending.describe(), trim(output)),
              "mend that environment, or name another with --python PATH");
}

std::string definition_of(const Options& options, const std::string& name,
                          const std::string& variable) {
  std::string value = Environment::inherited().get(variable).value_or("");
  for (const auto& definition : options.stage.definitions) {
    if (split(definition, ":=").front() == name && contains(definition, "="))
      value = definition.substr(definition.find('=') + 1);
  }
  return value;
}

std::string major_and_minor(const std::string& version) {
  const Strings parts = split(version + ".0", ".+");
  return sformat("{}.{}", parts[0], parts[1]);
}

void check_version(const VersionRange& range, const std::string& version,
                   const std::string& subject, const std::string& hint) {
  const auto refuse = [&](const PlacedText& limit, const char* others) {
    throw Error(sformat("{}: the kernel needs {} or {}, and {} is {}", limit.place, limit.text,
                        others, subject, version),
                hint);
  };
  const std::string has = major_and_minor(version);
  if (!range.oldest.text.empty() && is_older_version(has, major_and_minor(range.oldest.text)))
    refuse(range.oldest, "newer");
  if (!range.newest.text.empty() && is_older_version(major_and_minor(range.newest.text), has))
    refuse(range.newest, "older");
}

}  // namespace kpack
