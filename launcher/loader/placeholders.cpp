#include "loader/placeholders.hpp"

#include <linux/limits.h>

#include <string_view>

#include "loader/misses.hpp"
#include "loader/path_parts.hpp"

namespace kpack::loader {
namespace {

using std::string_view;

// Reports a miss, if the sticky `path` is in the run's tree. `rest` is what was wanted within it.
bool report_if_ours(long folder, const char* path, string_view rest, Use use) {
  char* real = allocate(PATH_MAX);
  const long file = system_call(SYS_openat, folder, address_of(path), O_PATH | O_CLOEXEC);
  const bool is_known = real != nullptr && file >= 0 && find_path_of(file, real);
  close_file(file);
  const bool is_ours = !is_known || is_under(real, run_table()->folder);
  if (is_ours) {
    if (is_known && !rest.empty()) real[string_view(real).size()] = '/';
    report_miss(use == Use::start ? MissKind::started : MissKind::opened, is_known ? real : path,
                rest);
  }
  system_call(SYS_munmap, address_of(real), PATH_MAX);
  return is_ours;
}

// Whether `path`, which lies in a left-out folder, concerns only what a test has put there.
bool is_tests_own(long folder, char* path, Use use) {
  struct stat status {};
  if (use != Use::overwrite && use != Use::replace)
    return stat_path(path, status, folder, AT_SYMLINK_NOFOLLOW);
  string_view whole = path;
  while (whole.ends_with('/')) whole.remove_suffix(1);
  char& slash = path[whole.rfind('/')];
  slash = '\0';
  const bool has_parent = stat_path(path, status, folder);
  slash = '/';
  return has_parent;
}

// pytest asks this of every folder beside the tests, to recognise packages and Python environments.
bool is_routine_question(string_view rest, Use use) {
  return use == Use::look && (rest == "pyvenv.cfg" || rest == "conda-meta/history" ||
                              rest == "__init__.py" || rest == "bin");
}

}  // namespace

bool is_miss(long folder, char* path, Use use) {
  for (string_view rest = path; !rest.empty();) {
    const string_view name = pop_name(rest);
    const bool is_last = rest.empty() || rest == "." || rest == "/";
    if ((flags_of(name) & (is_last ? left_out_file | left_out_folder : left_out_folder)) == 0 ||
        (is_last && (use == Use::look || use == Use::replace)) || is_routine_question(rest, use))
      continue;
    // The path is cut after this name for each call that examines it.
    const auto with_start = [&](const auto& call) {
      char& end = path[name.data() + name.size() - path];
      const char kept = end;
      end = '\0';
      const bool result = call();
      end = kept;
      return result;
    };
    struct stat status {};
    if (!with_start([&] { return stat_path(path, status, folder); }) ||
        (status.st_mode & (S_ISVTX | S_IWOTH)) != S_ISVTX ||
        (!is_last && is_tests_own(folder, path, use)))
      continue;
    if (is_last && use == Use::overwrite && S_ISREG(status.st_mode)) {
      system_call(SYS_fchmodat, folder, address_of(path), status.st_mode & 0777U);
      return false;
    }
    if (with_start([&] { return report_if_ours(folder, path, is_last ? "" : rest, use); }))
      return true;
  }
  return false;
}

}  // namespace kpack::loader
