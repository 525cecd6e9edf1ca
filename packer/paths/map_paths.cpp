#include "paths/map_paths.hpp"

#include <algorithm>
#include <map>
#include <set>

#include "base/files.hpp"
#include "base/format.hpp"
#include "base/relocator.hpp"
#include "bundle/layout.hpp"
#include "model/vendor_packing.hpp"

namespace kpack {
namespace {

constexpr std::uint64_t longest_script = 4'000'000;
constexpr std::size_t word_size = 8;

using Paths = std::map<std::string, std::string>;  // From a path of the build machine to its entry.

// Looks for known paths in texts and programs, and adds those that it finds to `used`.
class PathScanner {
 public:
  PathScanner(const Sources& sources, const FileSet& files) {
    const bool has_plugins = std::ranges::any_of(
        files.info, [](const auto& file) { return file.second.kind == EntryKind::library; });
    for (const auto& path : sources.known_paths().entries) {
      if (files.find(path.second) == nullptr) continue;
      signs_.emplace(path.first, path);
      if (sources.aliases.entries.contains(path.first)) used.insert(path);
      // A program may join the folder above the tests with a plugin's path from there.
      std::string top = path.first;
      for (auto depth = split(path.second, "/").size(); depth > 1; --depth) top = parent_of(top);
      if (has_plugins && top != path.first && top.size() > 1 &&
          try_real_path(top) == try_real_path(sources.top))
        signs_.emplace(top, path);
    }
    for (const Root& root : sources.roots) {
      for (const auto& spelling : root.declarations.empty() ? Strings{} : root.spellings)
        used.emplace(spelling, sources.place_of(root));
    }
  }

  // Each returns whether it found a path.
  bool scan(std::string_view text) {
    bool found = false;
    for (const auto& [sign, path] : signs_) {
      if (paths_below(sign, text).empty()) continue;
      used.insert(path);
      found = true;
    }
    return found;
  }

  bool scan(const ElfFile& elf) {
    bool found = false;
    elf.for_each_constant([&](std::string_view text) { found |= scan(text); });
    return found;
  }

  // A compiler may copy a short text by instructions that each hold eight bytes of it.
  [[nodiscard]] bool may_contain_pieces(const ElfFile& elf) const {
    std::vector<std::string_view> starts;
    for (const auto& [path, entry] : used) {
      if (!is_within(entry, layout::tools) && !is_within(entry, layout::python))
        starts.push_back(std::string_view(path).substr(0, word_size));
    }
    return elf.first_held(elf.code, starts) || elf.first_held(elf.constants, starts);
  }

  Paths used;

 private:
  std::multimap<std::string, Paths::value_type> signs_;  // Texts that show a path to be in use.
};

void drop_what_follows_from_others(Paths& entries) {
  const Paths all = entries;
  std::erase_if(entries, [&](const auto& inner) {
    return std::ranges::any_of(all, [&](const auto& outer) {
      return outer != inner && is_within(inner.first, outer.first) &&
             join_path(outer.second, relative_path(inner.first, outer.first)) == inner.second;
    });
  });
}

bool is_the_users(const std::string& path, const FileInfo& file) {
  return file.elf != nullptr &&
         (is_within(path, layout::root) || is_within(path, layout::kernels)) &&
         !is_closed_source_library(file.elf->soname);
}

// Lists the scripts that contain a path. Returns whether any other text does, since any program
// may then read the path from it.
bool scan_texts(const FileSet& files, const Suites& suites, PathScanner& scanner,
                Strings& scripts) {
  std::set<std::string> interpreted;  // As by "sh runner".
  for (const TestSpec& test : suites.tests) {
    const Strings& arguments = test.suite.setup.arguments;
    if (test.suite.path.empty() && !arguments.empty())
      interpreted.insert(name_of(arguments.front()));
  }
  bool in_data = false;
  for (const auto& [path, item] : files.items()) {
    if (!layout::is_per_run(path) || item.entry.kind != EntryKind::data ||
        item.entry.reason == Reason::python || item.entry.size > longest_script)
      continue;
    const FileInfo* info = files.info_of(path);
    const bool runs = has_script_name(path) || interpreted.contains(name_of(path)) ||
                      (info != nullptr && info->can_run());
    // Only a build is likely to have put a path of this machine into data.
    const bool may_be_generated =
        item.entry.reason == Reason::project && item.entry.size < large_file;
    if ((!runs && !may_be_generated) || !scanner.scan(read_file(item.source.path))) continue;
    if (runs) scripts.push_back(path);
    in_data |= !runs;
  }
  return in_data;
}

// The programs and libraries that contain a path, or may.
std::set<std::string> scan_binaries(const FileSet& files, PathScanner& scanner) {
  std::set<std::string> found;
  for (const auto& [path, file] : files.info) {
    if (is_the_users(path, file) && scanner.scan(*file.elf)) found.insert(path);
  }
  for (const auto& [path, file] : files.info) {
    if (is_the_users(path, file) && !found.contains(path) && scanner.may_contain_pieces(*file.elf))
      found.insert(path);
  }
  return found;
}

}  // namespace

PathMap map_paths(const Options& options, const Sources& sources, const FileSet& files,
                  const Suites& suites, const Diagnostics& diagnostics) {
  PathMap paths;
  PathScanner scanner(sources, files);
  scanner.scan(join(options.environment, "\n"));
  for (const TestSpec& test : suites.tests) scanner.scan(join(test.suite.setup.texts(), "\n"));
  const bool in_data = scan_texts(files, suites, scanner, paths.rewritten);
  const std::set<std::string> binaries = scan_binaries(files, scanner);
  // Any dynamic program may open any of the libraries.
  const bool in_library = std::ranges::any_of(
      binaries, [&](const auto& path) { return files.info.at(path).kind == EntryKind::library; });

  for (const auto& [path, file] : files.info) {
    if (file.kind != EntryKind::program) continue;
    const bool is_static = file.elf->interpreter.empty();
    if (in_data || binaries.contains(path) || (in_library && !is_static))
      paths.redirected.push_back(path);
    if (!is_static || !binaries.contains(path) || !scanner.scan(*file.elf)) continue;
    diagnostics.warn(sformat(
        "cannot relocate {} where no mount namespace is allowed, as in most containers: it holds a "
        "path of this machine, and is linked statically",
        shown_path(file.elf->path)));
  }
  paths.entries = std::move(scanner.used);
  drop_what_follows_from_others(paths.entries);
  return paths;
}

}  // namespace kpack
