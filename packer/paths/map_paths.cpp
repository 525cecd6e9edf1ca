#include "paths/map_paths.hpp"

#include <algorithm>
#include <set>

#include "base/files.hpp"
#include "base/format.hpp"
#include "base/path.hpp"
#include "base/relocator.hpp"
#include "bundle/layout.hpp"
#include "files/tree_files.hpp"
#include "gpu/architecture.hpp"
#include "gpu/known_libraries.hpp"

namespace kpack {
namespace {

constexpr std::uint64_t longest_text = 4'000'000;
constexpr std::size_t word_size = 8;

using Paths = std::map<std::string, std::string>;  // To entries.

class Finder {
 public:
  Finder(Paths candidates, Manifest& manifest)
      : candidates_(std::move(candidates)), manifest_(manifest) {}

  // Says whether it holds any.
  bool read(std::string_view text) {
    bool found = false;
    for (const auto& [path, entry] : candidates_) {
      if (paths_below(path, text).empty()) continue;
      manifest_.paths.entries.emplace(path, entry);
      found = true;
    }
    return found;
  }

  bool read(const ElfFile& elf) {
    bool found = false;
    elf.for_each_constant([&](std::string_view text) { found |= read(text); });
    return found;
  }

  // A compiler may copy a short text by instructions that each hold a word of it.
  [[nodiscard]] bool may_hold_pieces(const ElfFile& elf) const {
    std::vector<std::string_view> starts;
    for (const auto& relocation : manifest_.paths.entries) {
      if (!is_within(relocation.second, layout::tools) &&
          !is_within(relocation.second, layout::python))
        starts.push_back(std::string_view(relocation.first).substr(0, word_size));
    }
    return elf.first_held(elf.code, starts) || elf.first_held(elf.constants, starts);
  }

 private:
  Paths candidates_;
  Manifest& manifest_;
};

Paths candidates_among(const Inputs& inputs, const FileSet& contents, Paths candidates) {
  for (const auto* list : {&inputs.tests, &inputs.others}) {
    for (const Input& input : *list) {
      if (contents.find(input.destination) == nullptr ||
          (list == &inputs.tests && !input.is_folder))
        continue;
      for (const auto& spelling : spellings_of(input.typed))
        candidates.emplace(spelling, input.destination);
    }
  }
  candidates.erase("/");
  return candidates;
}

void drop_what_follows_from_others(Paths& relocations) {
  const Paths all = relocations;
  std::erase_if(relocations, [&](const auto& inner) {
    return std::ranges::any_of(all, [&](const auto& outer) {
      return outer != inner && is_within(inner.first, outer.first) &&
             join_path(outer.second, relative_path(inner.first, outer.first)) == inner.second;
    });
  });
}

bool is_the_users(const std::string& path, const FileInfo& file) {
  const ToolkitLibrary* library = file.elf != nullptr ? toolkit_library(file.elf->soname) : nullptr;
  return file.elf != nullptr && !is_within(path, layout::tools) &&
         !is_within(path, layout::python) &&
         (library == nullptr || library->platform != platform::nvidia);
}

bool loads_one_of(const std::string& program, const std::set<std::string>& holders,
                  const FileSet& contents, const Manifest& manifest) {
  const auto set = manifest.programs.find(program);
  return set != manifest.programs.end() &&
         std::ranges::any_of(manifest.library_sets[set->second].bindings,
                             [&](const Binding& binding) {
                               const Item* file = contents.follow(binding.path);
                               return file != nullptr && holders.contains(file->entry.path);
                             });
}

// Says whether any text but a script holds a path, which any program may then read from it.
bool read_texts(const FileSet& contents, const std::map<std::string, FileInfo>& facts,
                Finder& finder, Manifest& manifest) {
  std::set<std::string> interpreted;  // As by "sh runner".
  for (const Suite& suite : manifest.suites) {
    const Strings& arguments = suite.setup.arguments;
    if (suite.path.empty() && !arguments.empty()) interpreted.insert(name_of(arguments.front()));
  }
  bool in_data = false;
  for (const auto& [path, item] : contents.items()) {
    if (!layout::is_per_run(path) || item.entry.kind != EntryKind::data ||
        item.entry.reason == Reason::python || item.entry.size > longest_text)
      continue;
    const bool runs = is_script(path) || interpreted.contains(name_of(path)) ||
                      (facts.contains(path) && facts.at(path).can_run());
    // Only a build is likely to have put a path of this machine into data.
    const bool may_be_generated =
        item.entry.reason == Reason::project && !is_code(path) && item.entry.size < large_file;
    if ((!runs && !may_be_generated) || !finder.read(read_file(item.source.path))) continue;
    if (runs) manifest.paths.rewritten.push_back(path);
    in_data |= !runs;
  }
  return in_data;
}

}  // namespace

void find_baked_paths(const Inputs& inputs, const FileSet& contents,
                      const std::map<std::string, FileInfo>& facts, Manifest& manifest,
                      Notes& notes) {
  Finder finder(candidates_among(inputs, contents, manifest.paths.entries), manifest);
  for (const Suite& suite : manifest.suites) {
    finder.read(join(suite.setup.texts(), "\n"));
  }
  for (const auto& variable : manifest.environment) finder.read(variable.second);
  const bool in_data = read_texts(contents, facts, finder, manifest);
  std::set<std::string> holders;
  for (const auto& [path, file] : facts) {
    if (is_the_users(path, file) && finder.read(*file.elf)) holders.insert(path);
  }
  for (const auto& [path, file] : facts) {
    if (is_the_users(path, file) && !holders.contains(path) && finder.may_hold_pieces(*file.elf))
      holders.insert(path);
  }
  drop_what_follows_from_others(manifest.paths.entries);
  for (const auto& [path, file] : facts) {
    if (file.kind != EntryKind::program ||
        !(in_data || holders.contains(path) || loads_one_of(path, holders, contents, manifest)))
      continue;
    manifest.paths.redirected.push_back(path);
    if (manifest.programs.contains(path) || !finder.read(*file.elf)) continue;
    notes.warnings.push_back(sformat(
        "cannot relocate {} where no mount namespace is allowed, as in most containers: it holds a "
        "path of this machine, and is linked statically",
        shown_path(file.elf->path)));
  }
}

}  // namespace kpack
