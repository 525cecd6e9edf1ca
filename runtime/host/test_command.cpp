#include "host/test_command.hpp"

#include <algorithm>
#include <array>

#include "base/error.hpp"
#include "base/files.hpp"
#include "base/format.hpp"
#include "base/path.hpp"
#include "bundle/layout.hpp"
#include "gpu/devices.hpp"

namespace kpack {
namespace {

constexpr std::array folder_variables{"KPACK_ROOT", "KPACK_KERNEL_DIR", "KPACK_OUTPUT_DIR"};
constexpr std::string_view above_root = "${KPACK_ROOT}/../";

std::string fill_in_folders(std::string text, const Environment& environment) {
  for (const char* name : folder_variables)
    text =
        replace_all(std::move(text), sformat("${{{}}}", name), environment.get(name).value_or(""));
  return text;
}

// The packed interpreter ignores a variable that has its copy's value. So it obeys what a test sets
// for a child, while the host's own Python still gets the user's.
void note_python_variables(const Manifest& manifest, Environment& environment) {
  for (const auto& entry : Strings(environment.entries())) {
    const std::string name = entry.substr(0, entry.find('='));
    if (matches_any(manifest.python.variables, name) && !manifest.environment.contains(name))
      environment.set(host_variable_prefix + name, environment.find(name).value_or(""));
  }
}

// Finds a packed program by its id, or else a program of the host.
std::string locate_program(const std::string& name, const TestSite& site) {
  std::string packed = join_path(site.path_of(layout::root), name);
  if (!name.starts_with('/') && is_file(packed)) return packed;
  if (auto path = find_program(site.expand(name), site.environment)) return *path;
  throw Error(sformat("{} was not found on this host", name));
}

// Applies a suite's own variables, and then its modifications of them.
class SuiteVariables {
 public:
  explicit SuiteVariables(const TestSite& site) : site_(site), environment_(site.environment) {}

  Environment apply(const SuiteSetup& setup) && {
    for (const auto& assignment : setup.environment) {
      const auto equals = assignment.find('=');
      environment_.unset(host_variable_prefix + assignment.substr(0, equals));
      set(assignment.substr(0, equals),
          equals != std::string::npos ? site_.expand(assignment.substr(equals + 1)) : "");
    }
    const Environment before = environment_;
    for (const auto& change : setup.modifications) {
      const auto equals = change.find('=');
      const auto colon = change.find(':', equals);
      modify(change.substr(0, equals), change.substr(equals + 1, colon - equals - 1),
             site_.expand(change.substr(colon + 1)), before);
    }
    return std::move(environment_);
  }

 private:
  // A test may hide devices from itself, but may not take any that the caller's list leaves out.
  void set(const std::string& name, const std::optional<std::string>& value) {
    const auto is_set = [&](const auto& variable) {
      return site_.environment.find(variable).has_value();
    };
    if (contains(visibility_variables(), name) && value != "" && value != "-1" &&
        std::ranges::any_of(visibility_variables(), is_set))
      return;
    if (value) {
      environment_.set(name, *value);
    } else {
      environment_.unset(name);
    }
  }

  void modify(const std::string& name, const std::string& operation, const std::string& value,
              const Environment& before) {
    if (operation == "reset") return set(name, before.find(name));
    if (operation == "unset") return set(name, std::nullopt);
    const std::string now = environment_.get(name).value_or("");
    if (operation == "set" || now.empty()) return set(name, value);
    std::string separator = operation.starts_with("path_list") ? ":" : "";
    if (operation.starts_with("cmake_list")) separator = ";";
    set(name,
        join(operation.ends_with("append") ? Strings{now, value} : Strings{value, now}, separator));
  }

  const TestSite& site_;
  Environment environment_;
};

void check_required_paths(const SuiteSetup& setup, const TestSite& site) {
  if (setup.folder.starts_with('/') && !is_folder(site.for_runner.apply(setup.folder)))
    throw Error(sformat("its working folder, {}, is not there", setup.folder));
  for (const auto& file : setup.required_files) {
    const std::string path =
        normal_path(file.starts_with('/') ? file : join_path(setup.folder, file));
    if (!status_of(site.for_runner.apply(path)))
      throw Error(sformat("the file {} that it requires is not there", file));
  }
}

}  // namespace

Environment environment_for_tests(const Manifest& manifest, const TestFolders& folders,
                                  const Relocator& relocator) {
  Environment environment = Environment::inherited();
  // The devices that the caller was given may be the only ones that it may use. The vendors'
  // variables override one another, so any one of the caller's rules out all that were packed.
  const auto is_set = [&](const std::string& name) { return environment.find(name).has_value(); };
  Strings ruled_out =
      std::ranges::any_of(visibility_variables(), is_set) ? visibility_variables() : Strings{};
  for (const Accelerator& kind : manifest.gpu.accelerators) {
    if (is_set(kind.variable)) ruled_out.push_back(kind.variable);
  }
  note_python_variables(manifest, environment);
  environment.set(folder_variables[0], folders.root);
  environment.set(folder_variables[1], folders.kernels);
  environment.set(folder_variables[2], folders.output);
  for (const auto& [name, value] : manifest.environment) {
    if (!contains(ruled_out, name) && !contains(folder_variables, name))
      environment.set(name, fill_in_folders(relocator.apply(value), environment));
  }
  return environment;
}

std::string TestSite::expand(const std::string& text) const {
  return fill_in_folders(for_tests.apply(text), environment);
}

std::string argument_for_entry(const std::string& entry) {
  return std::string(above_root) + entry;
}

Command test_command(const Suite& suite, const TestSite& site, const Strings& wrapper,
                     bool only_to_list) {
  const SuiteSetup& setup = suite.setup;
  check_required_paths(setup, site);
  Command command{.environment = SuiteVariables(site).apply(setup)};
  Strings& words = command.arguments;
  if (!only_to_list) {
    words = wrapper;
    for (const auto& word : setup.wrapper)
      words.push_back(&word == setup.wrapper.data() ? locate_program(word, site)
                                                    : site.expand(word));
  }
  if (suite.uses_host_python()) {
    words.push_back(site.host_python);
  } else {
    words.push_back(suite.path.empty() ? locate_program(suite.interpreter.at(0), site)
                                       : site.path_of(suite.path));
  }
  command.folder = setup.folder.empty() ? parent_of(words.back()) : site.expand(setup.folder);
  command.environment.set("PWD", command.folder);
  for (const auto& argument : setup.arguments) {
    const bool is_entry = argument.starts_with(argument_for_entry(layout::python) + "/");
    words.push_back(is_entry ? site.path_of(argument.substr(above_root.size()))
                             : site.expand(argument));
  }
  return command;
}

}  // namespace kpack
