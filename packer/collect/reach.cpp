// A program is taken to use another suite's program, or a folder of other suites, only if it holds
// that one's name. Nothing can be said of a script, or of a program that lists folders. A wrong
// guess is caught by the launcher's decoys.
#include "collect/reach.hpp"

#include <set>

#include "base/path.hpp"
#include "base/path_in_text.hpp"
#include "bundle/layout.hpp"

namespace kpack {
namespace {

class Reader {
 public:
  Reader(const Contents& contents, const Manifest& manifest) {
    for (const Suite& suite : manifest.suites) {
      const Item* file = contents.follow(suite.path);
      for (const auto& start : {suite.path, file != nullptr ? file->entry.path : ""}) {
        for (std::string path = start; path != layout::root && is_within(path, layout::root);
             path = parent_of(path))
          by_name_[name_of(path)].insert(path);
      }
    }
  }

  void add_named_in(std::string_view text, std::set<std::string>& paths) const {
    for (const auto* at = text.begin(); at != text.end();) {
      const auto* start = std::find_if(at, text.end(), is_name_character);
      at = std::find_if_not(start, text.end(), is_name_character);
      const auto named = by_name_.find(std::string_view(start, at));
      if (named != by_name_.end()) paths.insert(named->second.begin(), named->second.end());
    }
  }

  // The root stands for all.
  const std::set<std::string>& of(const ElfFile& elf) {
    const auto [known, is_new] = by_file_.try_emplace(&elf);
    std::set<std::string>& paths = known->second;
    if (!is_new) return paths;
    if (elf.first_text_held({"opendir", "scandir", "directory_iterator", "globfree", "nftw",
                             "fts_open", "wordexp"}))
      return paths = {layout::root};
    elf.for_each_constant([&](std::string_view text) { add_named_in(text, paths); });
    ElfFile as_text = elf;
    as_text.constants = elf.code;
    as_text.for_each_constant([&](std::string_view code) { add_begun_in(code, paths); });
    return paths;
  }

 private:
  // A compiler may copy a short text by instructions that each hold eight bytes of it.
  void add_begun_in(std::string_view code, std::set<std::string>& paths) const {
    for (auto at = code.find("./"); at != std::string_view::npos; at = code.find("./", at + 1)) {
      const std::string_view rest = code.substr(at + 2, 5);
      const std::string_view start(rest.begin(), std::ranges::find_if_not(rest, is_name_character));
      for (auto named = by_name_.lower_bound(start);
           start.size() > 1 && named != by_name_.end() && named->first.starts_with(start);
           ++named) {
        paths.insert(named->second.begin(), named->second.end());
      }
    }
  }

  std::map<std::string, std::set<std::string>, std::less<>> by_name_;
  std::map<const ElfFile*, std::set<std::string>> by_file_;
};

}  // namespace

void find_reach(const Contents& contents, const std::map<std::string, FileFacts>& facts,
                Manifest& manifest) {
  if (manifest.suites.size() < 2) return;
  Reader reader(contents, manifest);
  for (const auto& [path, file] : facts) {
    if (!is_within(path, layout::root) || (file.elf == nullptr && !file.can_run())) continue;
    if (file.elf == nullptr && contents.find(path)->entry.reason == Reason::project) continue;
    const bool can_tell =
        file.elf != nullptr && (file.kind == EntryKind::library || !file.elf->interpreter.empty());
    const auto paths = can_tell ? reader.of(*file.elf) : std::set<std::string>{layout::root};
    if (!paths.empty()) manifest.reach[path] = {paths.begin(), paths.end()};
  }
}

}  // namespace kpack
