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
constexpr std::string_view gpu_number_start = "${KPACK_GPU_";

std::string fill_in_folders(std::string text, const Environment& environment) {
  for (const char* name : folder_variables)
    text = replace_all(text, sformat("${{{}}}", name), environment.get(name).value_or(""));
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
  if (auto path = find_program(site.to_new.apply(site.expand(name)), site.environment))
    return *path;
  throw Error(sformat("{} was not found on this host", name));
}

bool limits_devices(const Environment& environment) {
  return std::ranges::any_of(visibility_variables(),
                             [&](const auto& name) { return environment.find(name).has_value(); });
}

// Returns a variable's value after an `operation` such as "path_list_append" on its value `now`.
// The operations are CTest's, and three more: "default" sets a variable that has no value, and
// "prefix" and "suffix" extend a variable that has a value.
std::optional<std::string> modified(const std::string& now, const std::string& operation,
                                    const std::string& value) {
  if (operation == "unset") return std::nullopt;
  if (operation == "default") return now.empty() ? value : now;
  if (operation == "prefix") return now.empty() ? now : value + now;
  if (operation == "suffix") return now.empty() ? now : now + value;
  if (operation == "set" || now.empty()) return value;
  std::string separator = operation.starts_with("path_list") ? ":" : "";
  if (operation.starts_with("cmake_list")) separator = ";";
  return join(operation.ends_with("append") ? Strings{now, value} : Strings{value, now}, separator);
}

std::string fill_in_gpu_numbers(std::string text, std::size_t gpus) {
  for (std::size_t place = 0; place < most_gpus && contains(text, gpu_number_start); ++place) {
    text = replace_all(std::move(text), gpu_number_at(place),
                       std::to_string(gpus != 0 ? place % gpus : place));
  }
  return text;
}

// Applies a suite's own variables, and then its modifications of them.
Environment environment_of_suite(const SuiteSetup& setup, const TestSite& site, std::size_t gpus) {
  Environment environment = site.environment;
  // A test may hide devices from itself, but may not take any that the caller's list leaves out.
  const auto set = [&](const std::string& name, const std::optional<std::string>& value) {
    const bool may_show_devices = contains(visibility_variables(), name) && !hides_all(value);
    if (may_show_devices && limits_devices(site.environment)) return;
    value ? environment.set(name, *value) : environment.unset(name);
  };
  for (const auto& assignment : setup.environment) {
    const auto equals = assignment.find('=');
    const std::string name = assignment.substr(0, equals);
    environment.unset(host_variable_prefix + name);
    const std::string value = equals != std::string::npos ? assignment.substr(equals + 1) : "";
    set(name, site.expand(fill_in_gpu_numbers(value, gpus)));
  }
  const Environment before = environment;
  for (const auto& change : setup.modifications) {
    const auto equals = change.find('=');
    const auto colon = change.find(':', equals);
    const std::string name = change.substr(0, equals);
    const std::string operation = change.substr(equals + 1, colon - equals - 1);
    const std::string value = site.expand(change.substr(colon + 1));
    const std::string now = environment.get(name).value_or("");
    set(name, operation == "reset" ? before.find(name) : modified(now, operation, value));
  }
  return environment;
}

void check_required_paths(const SuiteSetup& setup, const TestSite& site) {
  if (setup.folder.starts_with('/') && !is_folder(site.to_new.apply(setup.folder)))
    throw Error(sformat("its working folder, {}, is not there", setup.folder));
  for (const auto& file : setup.required_files) {
    const std::string path =
        normal_path(file.starts_with('/') ? file : join_path(setup.folder, file));
    if (!status_of(site.to_new.apply(path)))
      throw Error(sformat("the file {} that it requires is not there", file));
  }
}

}  // namespace

Environment environment_for_tests(const Manifest& manifest, const TestFolders& folders) {
  Environment environment = Environment::inherited();
  // The devices that the caller was given may be the only ones that it may use. The vendors'
  // variables override one another, so any one of the caller's rules out all that were packed.
  Strings ruled_out = limits_devices(environment) ? visibility_variables() : Strings{};
  for (const Accelerator& kind : manifest.gpu.accelerators) {
    if (environment.find(kind.variable)) ruled_out.push_back(kind.variable);
  }
  fix_pool(environment);
  note_python_variables(manifest, environment);
  environment.set(folder_variables[0], folders.root);
  environment.set(folder_variables[1], folders.kernels);
  environment.set(folder_variables[2], folders.output);
  for (const auto& [name, value] : manifest.default_environment) {
    if (!environment.get(name)) environment.set(name, value);
  }
  for (const auto& [name, value] : manifest.environment) {
    if (!contains(ruled_out, name) && !contains(folder_variables, name))
      environment.set(name, fill_in_folders(value, environment));
  }
  return environment;
}

std::string TestSite::expand(const std::string& text) const {
  return fill_in_folders(text, environment);
}

std::string argument_for_entry(const std::string& entry) {
  return std::string(above_root) + entry;
}

std::string gpu_number_at(std::size_t place) {
  return sformat("{}{}}}", gpu_number_start, place);
}

Command test_command(const Suite& suite, const TestSite& site, const Strings& wrapper,
                     bool only_to_list, std::size_t gpus) {
  const SuiteSetup& setup = suite.setup;
  check_required_paths(setup, site);
  Command command{.environment = environment_of_suite(setup, site, gpus), .starter = site.starter};
  command.takes_stacks = !site.starter.empty();  // A test in place has no crash handler.
  Strings& words = command.arguments;
  if (!only_to_list) {
    words = wrapper;
    for (const auto& word : setup.wrapper) {
      words.push_back(&word == setup.wrapper.data() ? locate_program(word, site)
                                                    : site.expand(word));
    }
  }
  if (suite.uses_host_python()) {
    words.push_back(site.host_python);
  } else {
    words.push_back(suite.path.empty() ? locate_program(suite.interpreter.at(0), site)
                                       : site.path_of(suite.path));
  }
  const std::string folder =
      setup.folder.empty() ? parent_of(words.back()) : site.expand(setup.folder);
  command.folder = setup.folder.starts_with('/') ? site.to_new.apply(folder) : folder;
  command.environment.set("PWD",
                          setup.folder.starts_with('/') ? folder : site.to_old.apply(folder));
  // A wrapper such as mpirun may start the program on another machine, where only its real path
  // works.
  if (words.size() == 1) words.back() = site.to_old.apply(words.back());
  for (const auto& argument : setup.arguments) {
    const bool is_entry = argument.starts_with(argument_for_entry(layout::python) + "/");
    words.push_back(is_entry ? site.path_of(argument.substr(above_root.size()))
                             : site.to_old.apply(site.expand(argument)));
  }
  return command;
}

}  // namespace kpack
