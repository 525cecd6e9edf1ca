#include "files/held_names.hpp"

#include <array>
#include <cstring>

#include "base/files.hpp"
#include "bundle/layout.hpp"
#include "model/vendor_packing.hpp"

namespace kpack {
namespace {

enum class Holder { command, script, python, starting_program, program };

bool is_path_character(char c) {
  return c == '/' || is_name_character(c);
}

// Whether the word that follows `before` may be a program to start. Prose is full of words such as
// "file", so a script's comments do not count, and in Python only a command's place in a string
// does.
bool may_be_started(std::string_view before, Holder holder) {
  if (holder != Holder::script && holder != Holder::python) return holder != Holder::program;
  constexpr std::size_t longest_line = 200;
  before.remove_prefix(before.size() - std::min(before.size(), longest_line));
  const auto line = trim(before.substr(before.rfind('\n') + 1));
  constexpr std::array leads{"\"", "'", "|", "&&", ";", "$(", " -v", "which", "env"};
  const auto ends_line = [&](std::string_view lead) { return line.ends_with(lead); };
  return !line.starts_with('#') &&
         (holder == Holder::script || std::ranges::any_of(leads, ends_line));
}

void read_names(std::string_view text, Holder holder, HeldNames& held) {
  const bool is_code = holder != Holder::program && holder != Holder::starting_program;
  for_each_word(text, [&](std::string_view word, std::string_view before, std::string_view after) {
    if (is_code || before.ends_with('/') || after.starts_with('/')) held.names.emplace(word);
    if (may_be_started(before, holder)) {
      const bool is_default = before.ends_with(':') && word.starts_with('-');  // As in ${JQ:-jq}.
      held.commands.insert(std::string(word.substr(is_default ? 1 : 0)));
    }
    held.has_time_zone |= word == "TZ" || word == "zoneinfo";
    const bool starts_path =
        before.ends_with('/') && (before.size() == 1 || !is_path_character(before.end()[-2]));
    if (starts_path) {
      held.paths.emplace(before.end() - 1,
                         std::find_if_not(after.begin(), after.end(), is_path_character));
    }
  });
  if (is_code) {
    add_library_names(
        text, holder == Holder::command ? held.libraries_in_commands : held.libraries_in_files);
  }
}

// Data may be large, so only the paths that start with "/" or "../" are read.
void read_data(std::string_view text, HeldNames& held) {
  for (auto at = text.find('/'); at != std::string_view::npos; at = text.find('/', at + 1)) {
    const std::string_view before = text.substr(0, at);
    if (!before.ends_with("..") && at > 0 &&
        (is_path_character(before.back()) || before.back() == ':'))
      continue;
    const std::string_view rest = text.substr(at);
    const std::string_view path(rest.begin(),
                                std::find_if_not(rest.begin(), rest.end(), is_path_character));
    if (before.ends_with("..")) {
      held.names.emplace(path.substr(1, path.find('/', 1) - 1));
    } else if (path.size() > 1) {
      held.paths.emplace(path);
    }
  }
  add_library_names(text, held.libraries_in_files);
}

bool may_start_programs(const ElfFile& elf) {
  return elf.starts_shell || elf.searches_path || elf.is_static();
}

void read_item(const Item& item, const FileInfo* info, HeldNames& held) {
  if (info != nullptr && info->elf != nullptr) {
    if (is_closed_source_library(info->elf->soname)) return;
    const Holder holder =
        may_start_programs(*info->elf) ? Holder::starting_program : Holder::program;
    info->elf->for_each_constant([&](std::string_view text) { read_names(text, holder, held); });
  } else if (item.entry.size < large_file) {
    const std::string text = read_file(item.source.path);
    const bool is_script = has_script_name(item.entry.path) || (info != nullptr && info->can_run());
    if (is_script)
      read_names(text, item.entry.path.ends_with(".py") ? Holder::python : Holder::script, held);
    if (!is_script && text.find('\0') == std::string::npos) read_data(text, held);
  }
}

}  // namespace

HeldNames find_held_names(const Sources& sources, const Strings& variables, const FileSet& files) {
  HeldNames held;
  read_names(join(variables, "\n"), Holder::command, held);
  for (const TestSpec& test : sources.tests) {
    const Strings texts = test.suite.setup.texts();
    read_names(join(texts, "\n"), Holder::command, held);
    // A whole argument or value may have any character.
    for (const auto& text : texts) {
      const std::string value = text.substr(text.starts_with('/') ? 0 : text.find('=') + 1);
      if (value.starts_with('/')) held.paths.insert(value);
    }
  }
  // What a packed compiler builds may need these libraries.
  for (const auto& path : files.compiler_libraries)
    held.libraries_in_commands.insert(name_of(path));
  for (const auto& [program, feature] : sources.python.unpacked_compilers)
    held.commands.insert(program);
  for (const auto& [entry, item] : files.items()) {
    if (layout::is_the_users(entry) && item.entry.is_file() && !item.source.path.empty())
      read_item(item, files.info_of(entry), held);
  }
  return held;
}

void add_library_names(std::string_view text, std::set<std::string>& names,
                       std::string_view endings) {
  constexpr std::size_t longest = 512;
  for (std::size_t at = 0; at < text.size();) {
    const void* found = memmem(text.data() + at, text.size() - at, ".so", 3);
    if (found == nullptr) return;
    auto start = static_cast<std::size_t>(static_cast<const char*>(found) - text.data());
    for (at = start; at < text.size() && is_name_character(text[at]);) ++at;
    while (start > 0 && at - start < longest && is_path_character(text[start - 1])) --start;
    const std::string path(text.substr(start, at - start));
    if (!endings.empty() && at < text.size() && !contains(endings, text.substr(at, 1))) continue;
    if (has_library_name(path) && (path.starts_with('/') || !contains(path, "/")))
      names.insert(path);
  }
}

}  // namespace kpack
