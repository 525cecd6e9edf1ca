#include "loader/debugged_test.hpp"

#include <linux/limits.h>

#include <algorithm>
#include <array>

#include "base/exit_codes.hpp"
#include "loader/run_table.hpp"
#include "loader/system_calls.hpp"
#include "loader/text_buffer.hpp"
#include "loader/translate.hpp"

namespace kpack::loader {
namespace {

using std::string_view;

[[noreturn]] void fail(string_view what, string_view path) {
  for (const string_view part : {string_view("kpack: cannot "), what, path, string_view("\n")})
    write_error(part);
  exit_with(exit_code::test_not_loaded);
}

string_view read_settings() {
  std::array<char, PATH_MAX> path{};
  TextBuffer(path) << run_table()->folder << "/" << debugged_test_name;
  const long file = open_file(path.data());
  const auto size = static_cast<std::size_t>(file_size(file));
  const char* bytes = file >= 0 ? map(nullptr, size, PROT_READ, 0, file) : nullptr;
  if (bytes == nullptr) fail("read ", path.data());
  close_file(file);
  return {bytes, size};
}

template <typename Visit>
void for_each_setting(string_view settings, Setting wanted, const Visit& visit) {
  for (; !settings.empty(); settings.remove_prefix(string_view(settings.data()).size() + 1)) {
    if (static_cast<Setting>(settings[0]) == wanted) visit(settings.data() + 1);
  }
}

// Whether `variable` comes from a command such as gdb's "set environment".
bool was_set_in_debugger(const char* variable, string_view settings) {
  // gdb and the shell that it starts set these by themselves.
  for (const char* name : {"LINES", "COLUMNS", "PWD", "OLDPWD", "SHLVL", "_"}) {
    if (value_of(variable, name) != nullptr) return false;
  }
  bool is_new = true;
  for_each_setting(settings, Setting::debugger_variable,
                   [&](string_view original) { is_new &= original != variable; });
  return is_new;
}

}  // namespace

Launch enter_debugged_test(char** words, StringList variables) {
  const string_view settings = read_settings();
  for_each_setting(settings, Setting::folder, [](const char* folder) {
    if (system_call(SYS_chdir, address_of(folder)) != 0) fail("enter ", folder);
  });

  const std::size_t most_variables = count_of(variables) + settings.size() / 2;
  auto** list = reinterpret_cast<const char**>(allocate((most_variables + 1) * sizeof(char*)));
  if (list == nullptr) fail("get memory to start ", words[0]);
  const char** end = list;
  for (; *variables != nullptr; ++variables) {
    if (was_set_in_debugger(*variables, settings)) *end++ = *variables;
  }
  const std::span<const char*> overrides(list, end);
  for_each_setting(settings, Setting::test_variable, [&](const char* variable) {
    const string_view name(variable, string_view(variable).find('='));
    const auto overrides_it = [&](const char* other) { return value_of(other, name) != nullptr; };
    if (std::ranges::none_of(overrides, overrides_it)) *end++ = variable;
  });

  // As in a run, the program knows itself by its old path.
  static std::array<char, PATH_MAX> old_path;
  const char* path = words[0];
  const std::size_t size = to_old_path(path, old_path.data(), old_path.size());
  if (size > 0 && size <= old_path.size()) words[0] = old_path.data();
  return {path, words, list};
}

}  // namespace kpack::loader
