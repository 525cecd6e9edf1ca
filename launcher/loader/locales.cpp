// A preloaded library that lets a program find the packed locales and iconv modules.
//
// The packed glibc looks for both at the build machine's paths, unless LOCPATH and GCONV_PATH are
// set. If those variables stayed set, they would break any program of the host's that a test
// starts. So this library wraps the calls that read them, and sets them only while such a call
// runs.
#include <iconv.h>
#include <linux/limits.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <cerrno>
#include <clocale>
#include <cstdlib>

#include "loader/interpose.hpp"
#include "loader/plan.hpp"
#include "loader/system_calls.hpp"
#include "loader/text_buffer.hpp"

namespace kpack::loader {
namespace {

// The id of the process that holds the lock, or 0. A forked child may inherit a held lock without
// the thread that would release it. The child sees another process's id here, and takes the lock
// over.
std::atomic<long> lock_owner;

struct Lock {
  Lock() {
    const long self = system_call(SYS_getpid);
    while (lock_owner.exchange(self) == self) system_call(SYS_sched_yield);
  }
  Lock(const Lock&) = delete;
  Lock& operator=(const Lock&) = delete;
  ~Lock() { lock_owner = 0; }
};

// A variable, such as LOCPATH=folder, that can be added to the environment for one call. glibc
// splits both variables at colons, so a folder whose path has a colon is given as /proc/self/fd/N.
class FolderVariable {
 public:
  void set(std::string_view name, const char* folder) {
    if (folder == nullptr) return;
    name_ = name;
    TextBuffer text(text_);
    text << name << "=";
    if (has_colon(folder)) {
      text << "/proc/self/fd/" << static_cast<unsigned long>(open_file(folder));
    } else {
      text << folder;
    }
  }

  // False if there is no folder, or if the user has set the variable.
  [[nodiscard]] bool applies() const { return !name_.empty() && getenv(name_.data()) == nullptr; }

  // Runs `call` with the variable set, and returns its result. setenv could free a list that
  // another thread is reading, so this swaps in a copy of the environment that is never freed.
  template <typename Call>
  auto with_variable_set(const Call& call) {
    std::size_t count = 0;
    while (environ != nullptr && environ[count] != nullptr) ++count;
    if (count + 2 > capacity_) {
      list_ = reinterpret_cast<char**>(allocate(2 * (count + 2) * sizeof(char*)));
      capacity_ = list_ != nullptr ? 2 * (count + 2) : 0;
    }
    if (list_ == nullptr) return call();
    list_[0] = text_.data();
    for (std::size_t i = 0; i < count; ++i) list_[i + 1] = environ[i];
    list_[count + 1] = nullptr;

    char** const own = environ;
    environ = list_;
    auto result = call();
    if (environ == list_) environ = own;
    return result;
  }

 private:
  std::string_view name_;
  std::array<char, PATH_MAX + 16> text_{};
  char** list_ = nullptr;
  std::size_t capacity_ = 0;
};

constinit NextFunction next_iconv_open("iconv_open");
constinit NextFunction next_setlocale("setlocale");
constinit NextFunction next_newlocale("newlocale");

constinit FolderVariable gconv_path;
constinit FolderVariable locale_path;
bool host_locales_first;
std::atomic<bool> prepared;

// Reads the plan, on the first call. glibc reads GCONV_PATH only once, at the first conversion or
// named locale, so this function also opens a converter while the variable is set.
void prepare() {
  if (prepared) return;
  auto* open = reinterpret_cast<decltype(&iconv_open)>(next_iconv_open.find());
  const Lock lock;
  if (prepared) return;
  const Plan plan = Plan::read();
  host_locales_first = plan.find(Tag::locales) == nullptr;
  locale_path.set("LOCPATH", plan.find(host_locales_first ? Tag::spare_locales : Tag::locales));
  gconv_path.set("GCONV_PATH", plan.find(Tag::gconv));
  if (gconv_path.applies()) {
    const int saved = errno;
    iconv_t converter = gconv_path.with_variable_set([&] { return open("UCS-4", "UTF-8"); });
    if (address_of(converter) != -1) iconv_close(converter);
    errno = saved;
  }
  prepared = true;
}

bool is_built_in(const char* name) {
  return name == nullptr || std::string_view(name) == "C" || std::string_view(name) == "POSIX";
}

// Whether the locale `name` comes from LANG or LC_*. A name that is not empty may do so too,
// because libstdc++ reads those variables itself and then asks for the locale by name.
bool is_from_environment(std::string_view name) {
  if (name.empty()) return true;
  for (char** entry = environ; entry != nullptr && *entry != nullptr; ++entry) {
    const std::string_view text = *entry;
    if (!text.starts_with("LC_") && !text.starts_with("LANG=")) continue;
    const std::string_view value = *entry + text.find('=') + 1;
    if (value == name) return true;
    if (name.starts_with("LC_") && !is_built_in(value.data()) && !value.empty() &&
        name.find(value) != std::string_view::npos) {
      return true;  // A list of categories, "LC_CTYPE=...;LC_NUMERIC=...".
    }
  }
  return false;
}

// Tries `load` on the packed locales and on the host's, in the order that the plan gives.
template <typename Load>
auto load_by_name(const char* name, const Load& load) {
  if (!locale_path.applies()) return load(name);
  if (host_locales_first) {
    if (auto result = load(name)) return result;
  }
  auto result = locale_path.with_variable_set([&] { return load(name); });
  return result != nullptr || host_locales_first ? result : load(name);
}

// The target's LANG may name a locale that is not packed, and that the packed glibc cannot read
// from the host. A test should not fail because of a machine's language, so it then gets a neutral
// locale.
template <typename Load>
auto load_locale(const char* name, const Load& load) {
  if (is_built_in(name)) return load(name);
  prepare();
  const Lock lock;
  auto result = load_by_name(name, load);
  if (result == nullptr && is_from_environment(name)) {
    result = load_by_name("C.UTF-8", load);
    if (result == nullptr) result = load("C");
  }
  return result;
}

}  // namespace
}  // namespace kpack::loader

using namespace kpack::loader;

#pragma GCC visibility push(default)
// The parameters have reserved names in glibc's headers, and libstdc++ calls __newlocale.
// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name, bugprone-reserved-identifier)
extern "C" {

iconv_t iconv_open(const char* to, const char* from) {
  prepare();
  return reinterpret_cast<decltype(&iconv_open)>(next_iconv_open.find())(to, from);
}

char* setlocale(int category, const char* name) noexcept {
  auto* next = reinterpret_cast<decltype(&setlocale)>(next_setlocale.find());
  return load_locale(name, [&](const char* wanted) { return next(category, wanted); });
}

locale_t newlocale(int mask, const char* name, locale_t base) noexcept {
  auto* next = reinterpret_cast<decltype(&newlocale)>(next_newlocale.find());
  return load_locale(name, [&](const char* wanted) { return next(mask, wanted, base); });
}

[[gnu::alias("newlocale")]] locale_t __newlocale(int mask, const char* name,
                                                 locale_t base) noexcept;

}  // extern "C"
// NOLINTEND(readability-inconsistent-declaration-parameter-name, bugprone-reserved-identifier)
#pragma GCC visibility pop
