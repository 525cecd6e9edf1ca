#include "report/contents.hpp"

#include <algorithm>
#include <functional>
#include <map>
#include <set>

#include "base/format.hpp"
#include "bundle/layout.hpp"
#include "bundle/unpack.hpp"
#include "frameworks/framework.hpp"
#include "gpu/architecture.hpp"
#include "gpu/vendor.hpp"
#include "host/start_needs.hpp"
#include "report/terminal.hpp"

namespace kpack {
namespace {

struct FileGroup {
  std::vector<const Entry*> entries;
  std::uint64_t size = 0;

  [[nodiscard]] std::string describe() const {
    return sformat("{}, {}", count_of(entries.size(), "file"), human_size(size));
  }
};

FileGroup files_where(const std::vector<Entry>& entries,
                      const std::function<bool(const Entry&)>& wanted = &Entry::is_file) {
  FileGroup files;
  for (const Entry& entry : entries) {
    if (!entry.is_file() || !wanted(entry)) continue;
    files.entries.push_back(&entry);
    files.size += entry.size;
  }
  return files;
}

bool is_glibc_part(const Entry& entry) {
  return entry.reason == Reason::glibc || entry.reason == Reason::interpreter ||
         entry.reason == Reason::locale;
}

// Returns the rules of a vendor whose table shows kinds of code as letters, and otherwise null.
const ArchitectureRules* lettered_rules(const std::string& platform) {
  const Vendor* vendor = find_vendor(platform);
  return vendor != nullptr && vendor->architectures.kind_letter != nullptr ? &vendor->architectures
                                                                           : nullptr;
}

std::string column_for(const std::string& target) {
  return lettered_rules(platform_of(target)) != nullptr ? plain_name(target) : target;
}

std::string cell_for(const DeviceCode& code, const std::string& column) {
  std::string cell;
  for (const auto& target : code.targets()) {
    if (column_for(target) != column) continue;
    const ArchitectureRules* rules = lettered_rules(platform_of(target));
    cell += rules != nullptr ? rules->kind_letter(target) : 'x';
  }
  std::sort(cell.begin(), cell.end());
  return cell.empty() ? "-" : cell;
}

Strings table_for(const std::string& platform, const GpuFacts& facts) {
  std::set<std::string, decltype(&comes_before)> columns(comes_before);
  std::vector<std::pair<std::string, const DeviceCode*>> rows;
  std::size_t width = 0;
  for (const auto& [path, code] : facts.code) {
    if (!code.is_for(platform)) continue;
    width = std::max(width, rows.emplace_back(layout::short_name(path), &code).first.size());
    for (const auto& target : code.targets()) {
      if (platform_of(target) == platform) columns.insert(column_for(target));
    }
  }
  if (rows.empty()) return {};
  Strings lines{std::string(width, ' ')};
  for (const auto& column : columns) lines[0] += "  " + column;
  for (const auto& [name, code] : rows) {
    std::string line = sformat("{:<{}}", name, width);
    for (const auto& column : columns)
      line += sformat("  {:<{}}", cell_for(*code, column), column.size());
    lines.push_back(line.substr(0, line.find_last_not_of(' ') + 1));
  }
  if (const ArchitectureRules* rules = lettered_rules(platform)) lines.push_back(rules->legend);
  return lines;
}

// Returns a line for each toolkit, with the versions of its packed libraries.
Strings describe_toolkits(const GpuFacts& facts) {
  Strings lines;
  for (const Vendor& vendor : vendors()) {
    const std::string version = facts.toolkits.of(vendor.platform);
    Strings parts;
    for (const Component& component : facts.components) {
      const ToolkitLibrary* library =
          component.files.empty() ? nullptr : toolkit_library(component.files.front());
      if (library == nullptr || library->platform != vendor.platform || !component.packed) continue;
      parts.emplace_back(trim(component.name + " " + component.version));
    }
    if (version.empty() && parts.empty()) continue;
    std::string line(trim(sformat("{} {}", vendor.toolkit.title, version)));
    const std::string driver =
        vendor.driver.oldest_for != nullptr ? vendor.driver.oldest_for(version) : "";
    if (!driver.empty()) line += sformat(", for driver {} or later", driver);
    lines.push_back(parts.empty() ? line : sformat("{}: {}", line, join(parts, ", ")));
  }
  return lines;
}

Strings describe_pruning(const GpuFacts& facts, Detail detail) {
  if (!facts.is_pruned) return {};
  Strings lines{""};
  std::uint64_t total = 0;
  for (const auto& [path, size] : facts.blanked) {
    total += size;
    if (detail == Detail::full)
      lines.push_back(sformat("{:>9}  {}", human_size(size), layout::short_name(path)));
  }
  lines[0] = sformat("{} of code that is not for {} is blanked, in {}", human_size(total),
                     join(facts.architectures, ", "), count_of(facts.blanked.size(), "file"));
  return lines;
}

// Returns a line with the targets of the user's own device code, if there is any.
Strings describe_own_code(const GpuFacts& facts) {
  std::set<std::string, decltype(&comes_before)> targets(comes_before);
  std::size_t files = 0;
  for (const auto& [path, code] : facts.code) {
    if (code.of_vendor) continue;
    ++files;
    for (const Strings& part : code.parts) targets.insert(part.begin(), part.end());
  }
  if (targets.empty()) return {};
  return {
      sformat("{}, for {}", count_of(files, "file"), join({targets.begin(), targets.end()}, ", "))};
}

// Returns a table for each platform, with a row for each file and a column for each architecture.
Strings tabulate_code(const GpuFacts& facts) {
  Strings lines;
  Strings platforms = vendor_platforms();
  platforms.emplace_back(platform::opencl);
  for (const auto& platform : platforms) {
    const Strings table = table_for(platform, facts);
    lines.insert(lines.end(), table.begin(), table.end());
  }
  return lines;
}

std::string describe_need(const GpuNeed& need) {
  if (need.platforms.empty()) return {};
  return sformat("; GPUs: {}, {}", gpu_amount_to_string(need.asked.value_or(1)),
                 join(need.platforms, " or "));
}

Strings describe_suites(const Manifest& manifest, Detail detail) {
  std::map<std::string_view, Strings> by_kind;
  Strings lines;
  for (const Suite& suite : manifest.suites) {
    std::string_view kind =
        suite.interpreter.empty() ? framework_named(suite.framework).title : "script";
    if (!suite.declared_by.empty() && suite.setup.cases.empty()) kind = suite.declared_by;
    by_kind[kind].push_back(suite.id);
    lines.push_back(sformat("{} ({}{})", suite.id, kind, describe_need(suite.gpu)));
  }
  if (detail == Detail::full) return lines;
  lines.clear();
  for (const auto& [kind, ids] : by_kind) {
    lines.push_back(sformat("{} {}: {}", ids.size(), kind, some_of(ids, 4)));
  }
  return lines;
}

// In a plain folder, only a name tells a test from a helper. So even a summary names each helper
// there, for the user to check.
Strings describe_helpers(const Manifest& manifest, const std::vector<Entry>& entries,
                         Detail detail) {
  if (manifest.helpers.empty()) return {};
  std::set<std::string> among_tests;
  for (const Entry& entry : entries) {
    if (entry.reason == Reason::tests) among_tests.insert(layout::inner_path(entry.path));
  }
  Strings names = manifest.helpers;
  const auto others =
      std::stable_partition(names.begin(), names.end(),
                            [&](const std::string& name) { return among_tests.contains(name); });
  const std::size_t shown =
      detail == Detail::full ? names.size() : static_cast<std::size_t>(others - names.begin());
  return {sformat("{}, packed but not run as tests: {}", names.size(),
                  some_of(names, std::max<std::size_t>(shown, 4)))};
}

Strings describe_libraries(const std::vector<Entry>& entries, Detail detail) {
  FileGroup files = files_where(entries, [](const Entry& entry) {
    return entry.kind == EntryKind::library && !is_glibc_part(entry) &&
           entry.reason != Reason::loader && entry.reason != Reason::python;
  });
  if (files.entries.empty()) return {};
  std::sort(files.entries.begin(), files.entries.end(), [](const Entry* left, const Entry* right) {
    return std::tie(right->size, left->path) < std::tie(left->size, right->path);
  });
  Strings names;
  Strings lines{files.describe()};
  for (const Entry* entry : files.entries) {
    names.push_back(name_of(entry->path));
    lines.push_back(sformat("{:>9}  {}", human_size(entry->size), entry->path));
  }
  if (detail == Detail::full) return lines;
  return {sformat("{}: {}", files.describe(), some_of(names, 4))};
}

Strings describe_glibc(const Manifest& manifest, const std::vector<Entry>& entries) {
  std::set<std::string> versions;
  for (const LibrarySet& set : manifest.library_sets) versions.insert(set.glibc_version);
  if (versions.empty()) return {};
  return {sformat("{} ({}), unless a library of the target needs a newer one",
                  join({versions.begin(), versions.end()}, " and "),
                  human_size(files_where(entries, is_glibc_part).size))};
}

Strings describe_python(const PythonFacts& python, const std::vector<Entry>& entries,
                        Detail detail) {
  if (python.version.empty()) return {};
  const auto is_python = [](const Entry& entry) { return entry.reason == Reason::python; };
  const std::string version =
      python.is_hosts
          ? sformat("the target's; if that has no pytest, it must be {} or later, for this one",
                    python.oldest_for_carried)
          : python.version;
  Strings lines{sformat("{} ({})", version, files_where(entries, is_python).describe())};
  const Strings& names = python.distributions;
  if (!names.empty()) lines.push_back(some_of(names, detail == Detail::full ? names.size() : 8));
  return lines;
}

Strings describe_needs(const Manifest& manifest) {
  Strings lines{sformat("Linux 3.10 or later on {}, with /proc", manifest.machine)};
  const StartNeed cpu = highest_cpu_need(manifest, true);
  if (!cpu.name.empty()) {
    lines.push_back(
        sformat("a CPU of the level {}, for {}", cpu.name, layout::short_name(cpu.needed_by)));
  }
  if (const StartNeed more = highest_cpu_need(manifest, false); more.name > cpu.name) {
    lines.push_back(sformat("a CPU of the level {}, if a test starts {}", more.name,
                            layout::short_name(more.program)));
  }
  if (manifest.gpu.is_pruned)
    lines.push_back("no visible GPU other than " + join(manifest.gpu.architectures, " or "));
  for (const HostNeed& need : all_host_needs(manifest)) {
    std::string note = need.kind == HostNeed::Kind::driver ? " (the GPU driver)" : "";
    if (contains(need.oldest_version, ".")) note = sformat(" ({} or later)", need.oldest_version);
    lines.push_back(sformat("{}{}, for {}", need.name, note, need.needed_by));
  }
  if (!manifest.python.host_modules.empty())
    lines.push_back("Python modules: " + join(manifest.python.host_modules, ", "));
  return lines;
}

Strings describe_fallbacks(const Manifest& manifest) {
  std::set<std::string> names;
  for (const LibrarySet& set : manifest.library_sets) {
    for (const Binding& binding : set.bindings) {
      if (binding.group == Binding::Group::site) names.insert(name_of(binding.path));
    }
  }
  if (names.empty()) return {};
  return {join({names.begin(), names.end()}, ", ") +
          "; a target's own copy wins, unless --lib names ours"};
}

}  // namespace

void print_topic(std::string_view topic, const Strings& lines) {
  for (const auto& line : lines) {
    print_line(sformat("  {:<13}{}", topic, line));
    topic = {};
  }
}

void print_contents(const Manifest& manifest, const std::vector<Entry>& entries, Detail detail) {
  print_topic("name", {sformat("{} {}", manifest.name, manifest.version)});
  if (!manifest.part.empty()) print_topic("part", {"only the tests of " + manifest.part});
  print_topic("suites", describe_suites(manifest, detail));
  print_topic("helpers", describe_helpers(manifest, entries, detail));
  const auto print_files = [&](std::string_view topic, const auto& wanted) {
    const FileGroup files = files_where(entries, wanted);
    if (!files.entries.empty()) print_topic(topic, {files.describe()});
  };
  print_files("tests, data", [](const Entry& entry) {
    return is_within(entry.path, layout::root) && entry.kind != EntryKind::library &&
           entry.reason != Reason::python;
  });
  print_files("kernels", [](const Entry& entry) { return is_within(entry.path, layout::kernels); });
  print_topic("device code", detail == Detail::full ? tabulate_code(manifest.gpu)
                                                    : describe_own_code(manifest.gpu));
  print_topic("Python", describe_python(manifest.python, entries, detail));
  print_topic("libraries", describe_libraries(entries, detail));
  print_topic("pruned", describe_pruning(manifest.gpu, detail));
  print_files("side files", [](const Entry& entry) {
    return entry.kind == EntryKind::data &&
           (entry.reason == Reason::companion || entry.reason == Reason::traced);
  });
  print_topic("toolkit", describe_toolkits(manifest.gpu));
  print_topic("fallbacks", describe_fallbacks(manifest));
  print_files("licences", [](const Entry& entry) { return entry.reason == Reason::licence; });
  print_topic("glibc", describe_glibc(manifest, entries));
  Strings moved;
  std::set<std::string> tools;
  for (const auto& [path, entry] : manifest.paths.entries) {
    if (layout::is_the_users(entry) && !is_within(path, layout::python_alias))
      moved.push_back(path);
    if (is_within(entry, layout::tools)) tools.insert(name_of(entry));
  }
  if (!tools.empty()) print_topic("tools", {join({tools.begin(), tools.end()}, ", ")});
  if (!moved.empty())
    print_topic("relocates", {some_of(moved, detail == Detail::full ? moved.size() : 4)});
  Strings profiles;
  for (const auto& [name, flags] : manifest.profiles) {
    profiles.push_back(sformat("{}{}: {}", name,
                               name == manifest.default_profile ? " (the default)" : "",
                               join(flags, " ")));
  }
  print_topic("profiles", profiles);
  Strings variables;
  for (const auto& [name, value] : manifest.environment) {
    variables.push_back(sformat("{}={}", name, value));
  }
  print_topic("environment", variables);
  print_topic("target needs", describe_needs(manifest));
}

void print_bundle(const Bundle& bundle) {
  const auto& entries = bundle.index().entries;
  print_line(sformat("{}: {}, holding {}", bundle.file().name(), human_size(bundle.file().size()),
                     files_where(entries).describe()));
  print_topic("id", {bundle.id()});
  print_topic("made by", {sformat("kpack {}, format {}", bundle.manifest().kpack_version,
                                  bundle.trailer().version)});
  print_contents(bundle.manifest(), entries, Detail::full);
}

void verify_and_report(const Bundle& bundle) {
  verify(bundle, progress_bar("verifying", true));
  print_line(sformat("{} is intact: all {} bytes pass their checks", bundle.file().name(),
                     bundle.file().size()));
}

void extract_and_report(const Bundle& bundle, const std::string& folder) {
  extract(bundle, folder, progress_bar("extracting", true));
  print_line(
      sformat("extracted {}, into {}", files_where(bundle.index().entries).describe(), folder));
}

}  // namespace kpack
