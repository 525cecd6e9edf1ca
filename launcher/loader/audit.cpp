// The audit module, which ld.so loads before any of the program's libraries. It has two jobs.
//
// It puts the user's environment back, before any constructor can see or pass on the shim's.
//
// It answers each request for a library from the program's plan. A search path could not do that:
// DT_RPATH goes before it, two programs may need different files of one name, and one folder can
// hold both a library that must be ours and one that must be the host's.
#include <link.h>
#include <linux/limits.h>

#include <array>

#include "elf/ld_cache.hpp"
#include "loader/handoff.hpp"
#include "loader/system_calls.hpp"
#include "loader/text_buffer.hpp"

namespace kpack::loader {
namespace {

// ld.so calls us under its lock, and copies an answer before it asks again.
const Handoff* handoff;
std::array<char, PATH_MAX> program_folder;
std::array<char, PATH_MAX> answer;

std::string_view last_part(std::string_view path) {
  path.remove_prefix(path.rfind('/') + 1);
  return path;
}

void find_program_folder() {
  const long length = system_call(SYS_readlinkat, AT_FDCWD, address_of("/proc/self/exe"),
                                  address_of(program_folder.data()), PATH_MAX - 1);
  if (length <= 0) return;
  const std::string_view path = program_folder.data();
  program_folder[path.size() - last_part(path).size()] = '\0';
}

const Handoff* find_handoff(char** environment) {
  char** end = environment;
  while (*end != nullptr) ++end;
  const char* digits = end == environment ? nullptr : value_of(end[-1], handoff_variable);
  if (digits == nullptr) return nullptr;
  unsigned long address = 0;
  for (; *digits != '\0'; ++digits) address = address * 10 + static_cast<unsigned>(*digits - '0');
  return pointer_at<const Handoff>(address);
}

// Python reads its variables before any code of ours could run in it. Those that are the host's get
// another first letter, until kpack_site.py puts them back.
void hide_python_variables(std::span<char*> environment) {
  constexpr std::string_view prefix = "KPACK_HOST_";
  for (const std::string_view copy : environment) {
    if (!copy.starts_with("KPACK_HOST_PYTHON")) continue;
    for (char* entry : environment) {
      if (std::string_view(entry) == copy.data() + prefix.size()) entry[0] = 'p';
    }
  }
}

[[gnu::constructor]] void start(int /*argc*/, char** /*argv*/, char** environment) {
  handoff = find_handoff(environment);
  if (handoff == nullptr) return;
  for (std::size_t i = 0; i <= handoff->variable_count; ++i) {
    environment[i] = handoff->environment[i];
  }
  // Go and the sanitizers find the auxiliary vector just past the environment's end. The room that
  // is left over becomes entries which they ignore.
  char** spare = environment + handoff->variable_count + 1;
  for (std::size_t i = 0; i < added_variables; ++i) spare[i] = pointer_at<char>(AT_IGNORE);

  if (handoff->plan.find(Tag::python) != nullptr)
    hide_python_variables({environment, handoff->variable_count});
  if (handoff->audit_file >= 0) close_file(handoff->audit_file);
  find_program_folder();
}

// Null if nothing lies there, as when a test has copied the program elsewhere.
const char* locate(const char* path, std::string_view rest = {}) {
  if (path[0] == '/') return path;
  const char* found = (TextBuffer(answer) << program_folder.data() << path << rest).c_str();
  return exists(found) ? found : nullptr;
}

// Takes the first folder off a list, without the slashes at its end.
std::string_view pop_folder(std::string_view& list) {
  const std::size_t colon = list.find(':');
  std::string_view folder(list.data(), colon < list.size() ? colon : list.size());
  list.remove_prefix(colon < list.size() ? colon + 1 : list.size());
  while (folder.size() > 1 && folder.ends_with('/')) folder.remove_suffix(1);
  return folder;
}

bool lists(const char* list, std::string_view folder) {
  for (std::string_view rest = list != nullptr ? list : ""; !rest.empty();) {
    if (pop_folder(rest) == folder) return true;
  }
  return false;
}

// A test may choose a library, such as a mock, by LD_LIBRARY_PATH. The folders that can only be a
// test's own choice are those of the run's tree. Those of the host count for nothing here.
const char* chosen_by_test(std::string_view name) {
  const char* list = handoff->user_library_path;
  for (std::string_view rest = list != nullptr ? list : ""; !rest.empty();) {
    const std::string_view folder = pop_folder(rest);
    if (folder.starts_with('/') && !folder.starts_with(handoff->plan.find(Tag::runs))) continue;
    const char* path =
        (TextBuffer(answer) << (folder.empty() ? "." : folder) << "/" << name).c_str();
    if (exists(path)) return path;
  }
  return nullptr;
}

const char* apply(const Record& record, std::string_view name) {
  if (record.tag == Tag::folder && name.starts_with(record.key)) {
    return locate(record.value, name.data() + record.key.size());
  }
  if (record.key != name || (record.tag != Tag::name && record.tag != Tag::searched_name)) {
    return nullptr;
  }
  const char* own = record.tag == Tag::searched_name ? chosen_by_test(name) : nullptr;
  return own != nullptr ? own : locate(record.value);
}

const char* look_up(std::string_view name, const link_map& requester) {
  const char* asking = requester.l_name[0] != '\0' ? requester.l_name : "/proc/self/exe";
  const char* by_ending = nullptr;
  const char* only_for = nullptr;
  Record record;
  for (Plan rest = handoff->plan; rest.pop(record);) {
    const bool holds = only_for == nullptr ||
                       (name.ends_with(record.key) && is_same_file(asking, locate(only_for)));
    only_for = record.tag == Tag::requester ? record.value : nullptr;
    if (!holds) continue;
    if (const char* path = apply(record, name)) return path;
    if (record.tag == Tag::ending && name.ends_with(record.key)) by_ending = record.value;
  }
  return by_ending != nullptr && !exists(name.data()) ? locate(by_ending) : nullptr;
}

std::string_view host_cache() {
  static std::string_view bytes;
  if (!bytes.empty()) return bytes;
  const long file = open_file(ld_cache_path);
  if (file < 0) return {};
  const auto size = static_cast<std::size_t>(file_size(file));
  if (const char* start = map(nullptr, size, PROT_READ, 0, file)) bytes = {start, size};
  close_file(file);
  return bytes;
}

// Our ld.so does not know the host's folders, so the shim adds them to LD_LIBRARY_PATH. That puts
// them before RUNPATH and ld.so.cache, where the host's own ld.so has them after. So they are
// passed over for a library that the cache has, such as a driver that overrides the system's.
bool is_too_early(std::string_view path) {
  const std::string_view name = last_part(path);
  if (name.size() == path.size()) return false;
  const std::string_view folder(path.data(), path.size() - name.size() - 1);
  if (!lists(handoff->plan.find(Tag::host_folders), folder) ||
      lists(handoff->user_library_path, folder)) {
    return false;
  }
  const std::string_view cached = LdCache(host_cache()).find(name);
  return !cached.empty() && exists(cached.data());
}

// Null leaves the name as it is.
const char* search(std::string_view name, const link_map& requester, unsigned stage) {
  if (stage == LA_SER_ORIG) return look_up(name, requester);
  // dlmopen looks for ld.so's file, and then knows it by the name that was first asked for.
  if (last_part(name).starts_with("ld-linux")) return handoff->plan.find(Tag::loader);
  // An empty path fails as a missing file does, so that the search goes on.
  return stage == LA_SER_LIBPATH && is_too_early(name) ? "" : nullptr;
}

}  // namespace
}  // namespace kpack::loader

extern "C" [[gnu::visibility("default")]] unsigned la_version(unsigned version) {
  return version;  // The two calls that we use are the same in every version.
}

// NOLINTNEXTLINE(readability-non-const-parameter): <link.h> declares it so.
extern "C" [[gnu::visibility("default")]] char* la_objsearch(const char* name, uintptr_t* cookie,
                                                             unsigned flag) {
  using namespace kpack::loader;
  // Left as ld.so set it, an object's cookie is its link map.
  const char* path =
      handoff != nullptr ? search(name, *pointer_at<link_map>(*cookie), flag) : nullptr;
  return const_cast<char*>(path != nullptr ? path : name);
}
