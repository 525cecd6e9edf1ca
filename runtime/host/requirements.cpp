#include "host/requirements.hpp"

#include <algorithm>
#include <set>

#include "base/files.hpp"
#include "base/format.hpp"
#include "base/path.hpp"
#include "bundle/layout.hpp"
#include "gpu/known_libraries.hpp"
#include "gpu/vendor.hpp"
#include "host/version_needs.hpp"
#include "process/spawn.hpp"

namespace kpack {
namespace {

// A family's libraries must be of one build, so the host supplies all of them or none.
void choose_site_libraries(const LibrarySet& set, const Host& host, LibraryChoice& choice) {
  std::map<std::string, std::string> on_host;
  std::set<std::string> lacking;
  for (const Binding& binding : set.bindings) {
    if (binding.group != Binding::Group::site || on_host.contains(binding.path)) continue;
    const auto path =
        find_host_library(name_of(binding.path), host, "/" + layout::inner_path(binding.path));
    on_host[binding.path] = path.value_or("");
    if (!path) lacking.insert(binding.families.begin(), binding.families.end());
  }
  for (const Binding& binding : set.bindings) {
    const auto is_lacking = [&](const std::string& family) { return lacking.contains(family); };
    if (!binding.families.empty() && std::ranges::none_of(binding.families, is_lacking))
      choice.from_host[binding.path] = on_host[binding.path];
  }
}

VersionNeeds needs_for(const LibrarySet& set, const Host& host) {
  VersionNeeds all = host.needs;
  const auto add = [&](const VersionNeeds& more) {
    for (const auto& [family, need] : more) {
      if (is_older_version(all[family].version, need.version)) all[family] = need;
    }
  };
  if (set.looks_up_users) add(host.needs_for_users);
  for (const Binding& binding : set.bindings) {
    if (host.site_needs.contains(binding.path)) add(host.site_needs.at(binding.path));
  }
  return all;
}

// Returns the host's libstdc++ and libgcc_s, by the paths of the packed files that are too old for
// `needs`. What these two need in turn is added to `needs`.
std::map<std::string, std::string> runtimes_from_host(const LibrarySet& set, const Host& host,
                                                      VersionNeeds& needs) {
  std::map<std::string, std::string> chosen;
  for (const std::string name : {"libstdc++.so.6", "libgcc_s.so.1"}) {
    const auto on_host = host.compiler_runtimes.find(name);
    for (const Binding& binding : set.bindings) {
      if (binding.version.empty() || on_host == host.compiler_runtimes.end() ||
          name_of(binding.name) != name ||
          !is_older_version(binding.version, on_host->second.version))
        continue;
      const bool is_too_old =
          name == "libgcc_s.so.1"
              ? is_older_version(binding.version, needs["GCC"].version)
              : is_older_version(binding.version, needs["GLIBCXX"].version) ||
                    is_older_version(binding.abi_version, needs["CXXABI"].version);
      if (!is_too_old) continue;
      chosen[binding.path] = on_host->second.path;
      add_version_needs(on_host->second.path, host, needs);
    }
  }
  return chosen;
}

// A relative path starts at the suite's folder, which may not be unpacked yet. Such a program is
// assumed to exist, and if it does not, the suite fails when it starts.
bool can_start(const std::string& program, const Environment& environment) {
  const Strings folders = split(environment.get("PATH").value_or("/bin"), ":");
  const auto is_relative = [](const std::string& path) { return !path.starts_with('/'); };
  const bool in_doubt =
      contains(program, "/") ? is_relative(program) : std::ranges::any_of(folders, is_relative);
  return in_doubt || find_program(program, environment);
}

Diagnostic lack_of_toolkit(const Suite& suite, const HostNeed& need, const Host& host) {
  const ToolkitLibrary* library = toolkit_library(need.name);
  const Vendor& vendor = library != nullptr ? *find_vendor(library->platform) : vendors().front();
  const auto old = host.too_old.find(need.name);
  const bool has_version = contains(need.oldest_version, ".");
  const std::string wanted = has_version ? " of version " + need.oldest_version + " or later" : "";
  std::string found = "it was not found";
  if (old != host.too_old.end()) found = old->second.path + " is of " + old->second.version;
  return {sformat("{} needs {}{}, which this lean bundle leaves to the host, and {}", suite.id,
                  need.name, wanted, found),
          sformat("set {} to such a toolkit, or pack with --flavor full",
                  vendor.toolkit.variables.front())};
}

// Only as much of the version is compared as the file's name tells.
std::optional<Diagnostic> check_version(const Suite& suite, const HostNeed& need,
                                        const Host& host) {
  if (need.kind != HostNeed::Kind::library || need.oldest_version.empty() ||
      !contains(suite.host_libraries, need.name))
    return std::nullopt;
  const auto path = find_host_library(need.name, host);
  const std::string version = path ? examine_installed(*path).version : "";
  Strings wanted = split(need.oldest_version, ".");
  wanted.resize(std::min(wanted.size(), split(version, ".").size()));
  if (version.empty() || !is_older_version(version, join(wanted, "."))) return std::nullopt;
  return Diagnostic{sformat("{} needs {} of version {} or later, and {} is of {}", suite.id,
                            need.name, need.oldest_version, *path, version),
                    "put a newer one on LD_LIBRARY_PATH"};
}

}  // namespace

LibraryChoice choose_libraries(const LibrarySet& set, const Host& host) {
  const auto in_host_glibc = [&](const Binding& binding) {
    const std::string path = join_path(host.glibc_folder, name_of(binding.name));
    return is_file(path) ? path : "";
  };
  // The parts of glibc share private symbols and cannot be mixed. So the whole packed glibc stays
  // if the host lacks a part that the program needs. For example, RHEL 8 leaves out libnsl.
  const auto lacking = [&](const Binding& binding) {
    return binding.group == Binding::Group::glibc && in_host_glibc(binding).empty();
  };

  VersionNeeds needs = needs_for(set, host);
  const auto runtimes = runtimes_from_host(set, host, needs);
  const bool needs_newer = is_older_version(set.glibc_version, needs["GLIBC"].version) &&
                           is_older_version(set.glibc_version, host.glibc_version);
  if (needs_newer && std::ranges::any_of(set.bindings, lacking)) return {};

  LibraryChoice choice{needs_newer, needs_newer ? needs["GLIBC"].path : "", runtimes};
  for (const Binding& binding : set.bindings) {
    if (needs_newer &&
        (binding.group == Binding::Group::glibc || binding.group == Binding::Group::glibc_spare))
      choice.from_host[binding.path] = in_host_glibc(binding);
  }
  if (!host.glibc_version.empty()) choose_site_libraries(set, host, choice);
  return choice;
}

Strings describe_libc(const Manifest& manifest, const Host& host) {
  Strings lines;
  for (const LibrarySet& set : manifest.library_sets) {
    const LibraryChoice choice = choose_libraries(set, host);
    const std::string line =
        choice.host_glibc
            ? sformat("the host's glibc {}, because {} needs a newer one than the packed {}",
                      host.glibc_version, choice.needed_by, set.glibc_version)
            : sformat("the packed glibc {}; the host has {}", set.glibc_version,
                      host.glibc_version.empty() ? "none" : host.glibc_version);
    if (!contains(lines, line)) lines.push_back(line);
  }
  return lines;
}

bool is_packed_program(const std::string& program, const PathMap& paths) {
  if (contains(program, "/")) return !paths.entry_for(program).empty();
  return std::ranges::any_of(paths.entries, [&](const auto& each) {
    return name_of(each.first) == program && is_within(each.second, layout::tools);
  });
}

std::string interpreter_name(const Strings& interpreter) {
  if (name_of(interpreter.front()) != "env") return interpreter.front();
  // After any other option of env, the program cannot be told from the option's value.
  const auto word = std::find_if(interpreter.begin() + 1, interpreter.end(), [](const auto& text) {
    return text != "-S" && !contains(text, "=");
  });
  return word == interpreter.end() || word->starts_with('-') ? interpreter.front() : *word;
}

std::optional<Diagnostic> find_obstacle(const Suite& suite, const Manifest& manifest,
                                        const Host& host, const Environment& environment) {
  for (const HostNeed& need : manifest.host_needs) {
    if (contains(suite.gpu.toolkit_libraries, need.name) && !host.toolkit.contains(need.name)) {
      return lack_of_toolkit(suite, need, host);
    }
    if (auto diagnostic = check_version(suite, need, host)) return diagnostic;
  }
  if (suite.uses_host_python()) return host.python.obstacle;
  if (suite.interpreter.empty() || manifest.python.runs_script(suite.path)) return std::nullopt;
  for (const auto& program : {suite.interpreter.front(), interpreter_name(suite.interpreter)}) {
    if (is_packed_program(program, manifest.paths) || can_start(program, environment)) continue;
    return Diagnostic{sformat("the {} {} needs {}, which this host lacks",
                              suite.path.empty() ? "test" : "script", suite.id, program),
                      "install it"};
  }
  return std::nullopt;
}

std::vector<Diagnostic> missing_host_libraries(const Suite& suite, const Manifest& manifest,
                                               const Host& host) {
  std::vector<Diagnostic> diagnostics;
  const bool uses_python = suite.uses_host_python() || suite.path == layout::interpreter ||
                           manifest.python.runs_script(suite.path);
  if (uses_python && host.python.lack) diagnostics.push_back(*host.python.lack);
  for (const HostNeed& need : manifest.host_needs) {
    if (need.kind == HostNeed::Kind::toolkit || !contains(suite.host_libraries, need.name) ||
        find_host_library(need.name, host))
      continue;
    diagnostics.push_back(
        {sformat("{} is linked in and not packed, and was not found on this host", need.name),
         "install it, or put its folder on LD_LIBRARY_PATH"});
  }
  return diagnostics;
}

std::vector<LibrarySource> library_sources(const Manifest& manifest, const Host& host) {
  std::map<std::string, LibrarySource> sources;
  for (const HostNeed& need : manifest.host_needs) {
    if (need.kind == HostNeed::Kind::interpreter || need.name.starts_with('/')) continue;
    LibrarySource& source = sources[need.name] = {need.name};
    if (need.kind != HostNeed::Kind::toolkit) {
      source.path = find_host_library(need.name, host).value_or("");
    } else if (const auto found = host.toolkit.find(need.name); found != host.toolkit.end()) {
      source = {need.name, found->second.path, found->second.version};
    }
  }
  for (const LibrarySet& set : manifest.library_sets) {
    LibraryChoice choice = choose_libraries(set, host);
    for (const Binding& binding : set.bindings) {
      if (binding.group != Binding::Group::site) continue;
      const std::string name = name_of(binding.path);
      sources[name] = {name, choice.from_host[binding.path], "", true};
    }
  }
  if (const HostPython& python = host.python; manifest.python.is_hosts) {
    sources["python3"] = {"python3", python.path, python.version};
    if (!python.obstacle && !python.runner.empty()) {
      sources[python.runner] = {python.runner, python.has_runner ? "that Python's own" : "", "",
                                true};
    }
  }
  std::vector<LibrarySource> list;
  list.reserve(sources.size());
  for (auto& named : sources) list.push_back(std::move(named.second));
  return list;
}

}  // namespace kpack
