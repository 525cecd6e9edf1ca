#include "suite_command.hpp"

#include "base/error.hpp"
#include "base/files.hpp"
#include "base/format.hpp"
#include "bundle/layout.hpp"
#include "gpu/devices.hpp"
#include "pytest_options.hpp"

namespace kpack {
namespace {

class Builder {
 public:
  explicit Builder(const Unpacked& unpacked)
      : unpacked_(unpacked), environment_(unpacked.environment) {}

  [[nodiscard]] std::string expand(const std::string& text) const {
    std::string result = unpacked_.relocation->forward().apply(text);
    for (const char* name : {"KPACK_ROOT", "KPACK_KERNEL_DIR", "KPACK_OUTPUT_DIR"}) {
      result = replace_all(std::move(result), sformat("${{{}}}", name),
                           unpacked_.environment.get(name).value_or(""));
    }
    return result;
  }

  // A packed program by its id, or else one of the host's.
  [[nodiscard]] std::string find(const std::string& name) const {
    std::string packed = join_path(unpacked_.workspace->path_of(layout::root), name);
    if (!name.starts_with('/') && is_file(packed)) return packed;
    if (auto path = find_program(expand(name), unpacked_.environment)) return *path;
    throw Error(sformat("{} was not found on this host", name));
  }

  Environment environment(const SuiteSetup& setup) && {
    for (const auto& assignment : setup.environment) {
      const auto equals = assignment.find('=');
      environment_.unset(host_variable_prefix + assignment.substr(0, equals));
      set(assignment.substr(0, equals),
          equals != std::string::npos ? expand(assignment.substr(equals + 1)) : "");
    }
    const Environment before = environment_;
    for (const auto& change : setup.modifications) {
      const auto equals = change.find('=');
      const auto colon = change.find(':', equals);
      modify(change.substr(0, equals), change.substr(equals + 1, colon - equals - 1),
             expand(change.substr(colon + 1)), before);
    }
    return std::move(environment_);
  }

 private:
  // A test may hide devices from itself, but may not take any that the caller's list leaves out.
  void set(const std::string& name, const std::optional<std::string>& value) {
    const auto is_set = [&](const auto& variable) {
      return unpacked_.environment.find(variable).has_value();
    };
    if (holds(visibility_variables(), name) && value != "" && value != "-1" &&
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

  const Unpacked& unpacked_;
  Environment environment_;
};

}  // namespace

Command command_for(const Suite& suite, const Manifest& manifest, const Unpacked& unpacked,
                    const LauncherOptions& options, bool only_to_list) {
  const SuiteSetup& setup = suite.setup;
  Builder builder(unpacked);
  Command command{.namespaces = unpacked.relocation->namespaces()};
  Strings& words = command.arguments;
  // A tool such as compute-sanitizer fails a program that makes no GPU call, so lists go bare.
  if (!only_to_list) {
    words = options.wrapper;
    for (const auto& word : setup.wrapper)
      words.push_back(&word == setup.wrapper.data() ? builder.find(word) : builder.expand(word));
  }
  if (suite.path.empty()) {
    words.push_back(suite.uses_host_python() ? unpacked.host_python
                                             : builder.find(suite.interpreter.at(0)));
  } else {
    words.push_back(unpacked.workspace->path_of(suite.path));
  }
  command.folder = setup.folder.empty() ? parent_of(words.back()) : builder.expand(setup.folder);
  for (const auto& argument : setup.arguments) words.push_back(builder.expand(argument));
  if (setup.folder.starts_with('/') &&
      !is_folder(unpacked.relocation->outside().apply(setup.folder)))
    throw Error(sformat("its working folder, {}, is not there", setup.folder));
  for (const auto& file : setup.required_files) {
    // Within a mount namespace the old path would do, but this process is not in it.
    const std::string path =
        normal_path(file.starts_with('/') ? file : join_path(setup.folder, file));
    if (!status_of(unpacked.relocation->outside().apply(path)))
      throw Error(sformat("the file {} that it requires is not there", file));
  }
  command.environment = std::move(builder).environment(setup);
  command.environment.set("PWD", command.folder);
  if (is_pytest(suite)) {
    const Strings more =
        arguments_for_pytest(suite, manifest, options, unpacked.workspace->path_of(layout::root));
    words.insert(words.end(), more.begin(), more.end());
    command.environment.set("KPACK_PYTEST_PATHS", join(paths_to_collect(suite, options), "\n"));
  }
  return command;
}

}  // namespace kpack
