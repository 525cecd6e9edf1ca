#include "sources/inputs.hpp"

#include <algorithm>

#include "base/environment.hpp"
#include "base/error.hpp"
#include "base/files.hpp"
#include "base/format.hpp"
#include "base/path.hpp"
#include "bundle/layout.hpp"

namespace kpack {
namespace {

// Real, but for its last part: a link keeps the name by which the user knows it.
std::string location_of(const std::string& typed, std::string_view flag) {
  if (!status_of(typed)) throw os_error(sformat("find {}", flag), typed.empty() ? "''" : typed);
  const std::string path = absolute_path(typed.substr(0, typed.find_last_not_of('/') + 1));
  const std::string name = name_of(path);
  if (name == "." || name == ".." || typed.find_first_not_of('/') == std::string::npos) {
    return real_path(typed);
  }
  return join_path(real_path(parent_of(path)), name);
}

std::string below(const char* top, std::string_view path) {
  return normal_path(join_path(top, path));
}

Input locate_data(const std::string& argument, const std::string& root) {
  const auto colon = status_of(argument) ? std::string::npos : argument.rfind(':');
  const std::string typed = argument.substr(0, colon);
  const std::string location = location_of(typed, "--data");
  const bool folder = is_folder(typed);

  std::string place = is_within(location, root) ? relative_path(location, root) : name_of(location);
  if (colon != std::string::npos) {
    place = argument.substr(colon + 1);
    if (place.empty() || place.starts_with('/') ||
        !is_within(below(layout::root, place), layout::root) ||
        normal_path(place).starts_with("../")) {
      throw usage_error(
          sformat("in --data {}, the destination is not inside the run's tree", argument),
          "give a path relative to KPACK_ROOT, with no .. in it, or . for the top");
    }
    if (!folder && (place.ends_with('/') || name_of(place) == ".")) {
      place = join_path(place, name_of(location));
    }
  }
  return {typed, below(layout::root, place), Reason::data, folder};
}

}  // namespace

Strings spellings_of(const std::string& typed) {
  const std::string here = Environment::inherited().get("PWD").value_or(absolute_path(""));
  const std::string whole = normal_path(typed.starts_with('/') ? typed : join_path(here, typed));
  Strings spellings{real_path(typed)};
  if (whole != spellings[0] && try_real_path(whole) == spellings[0]) spellings.push_back(whole);
  return spellings;
}

Inputs locate_inputs(const PackOptions& options, const std::string& also) {
  Inputs inputs;
  Strings locations;
  const auto cover = [&](const std::string& folder) {
    if (inputs.root.empty()) inputs.root = folder;
    while (!is_within(folder, inputs.root)) inputs.root = parent_of(inputs.root);
  };
  for (const auto& typed : options.tests) {
    const std::string& location = locations.emplace_back(location_of(typed, "--tests"));
    cover(is_folder(typed) ? location : parent_of(location));
  }
  for (const CtestTree& tree : options.trees) {
    cover(tree.build);
    if (!tree.source.empty()) cover(tree.source);
  }
  if (!also.empty()) cover(also);
  for (const auto& [programs, sources] : options.built_programs) {
    if (!is_folder(sources)) continue;
    inputs.others.push_back({sources, below(layout::root, relative_path(programs, inputs.root)),
                             Reason::project, true});
  }
  for (std::size_t i = 0; i < locations.size(); ++i) {
    inputs.tests.push_back({options.tests[i],
                            below(layout::root, relative_path(locations[i], inputs.root)),
                            Reason::tests, is_folder(options.tests[i]),
                            options.built_programs.contains(options.tests[i])});
  }
  // So that the order of the flags does not matter, and a folder comes before what it holds.
  std::stable_sort(
      inputs.tests.begin(), inputs.tests.end(),
      [](const Input& left, const Input& right) { return left.destination < right.destination; });

  for (const auto& argument : options.data) {
    inputs.others.push_back(locate_data(argument, inputs.root));
  }
  for (const auto& typed : options.kernels) {
    const std::string name = name_of(location_of(typed, "--kernels"));
    const bool folder = is_folder(typed);
    inputs.others.push_back(
        {typed, below(layout::kernels, folder ? "" : name), Reason::kernels, folder});
  }
  return inputs;
}

std::map<std::string, std::string> parse_environment(const Strings& assignments) {
  std::map<std::string, std::string> environment;
  for (const auto& assignment : assignments) {
    const auto equals = assignment.find('=');
    const std::string name = assignment.substr(0, equals);
    if (equals == std::string::npos || name.empty() || words(name) != Strings{name}) {
      throw usage_error(sformat("--env {} is not an assignment", shell_quote(assignment)),
                        "write it as --env NAME=VALUE");
    }
    environment[name] = assignment.substr(equals + 1);
  }
  return environment;
}

}  // namespace kpack
