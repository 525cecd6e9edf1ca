// The interpreter of every packed program.
//
// A program must run on an ld.so of our choice, and yet be started in the ordinary way, or
// /proc/self/exe and every re-execution go wrong. So the kernel starts this in place of ld.so. It
// maps the ld.so that the program's plan names, gives it a copy of the start-up stack with a few
// variables added, and jumps. The audit module takes those out again.
//
// Nothing relocates the shim, so it must have no pointer in its data, and no constructor.
#include <elf.h>

#include <linux/limits.h>
#include <array>

#include "base/exit_codes.hpp"
#include "loader/handoff.hpp"
#include "loader/map_loader.hpp"
#include "loader/plan.hpp"
#include "loader/system_calls.hpp"
#include "loader/text_buffer.hpp"

namespace kpack::loader {
namespace {

[[noreturn]] void fail(std::string_view what, std::string_view subject) {
  write_error("kpack: cannot start a packed program: ");
  write_error(what);
  write_error(subject);
  write_error("\n");
  system_call(SYS_exit_group, exit_code::test_not_loaded);
  __builtin_unreachable();
}

std::string_view or_empty(const char* text) {
  return text != nullptr ? text : "";
}

// The kernel's stack holds argc, the arguments, a null, the variables, a null and the auxiliary
// vector, all in words.
struct StartStack {
  explicit StartStack(char** words)
      : start(words), environment(words + 2 + address_of(words[0])), end(environment) {
    while (*end != nullptr) ++end;
    variable_count = static_cast<std::size_t>(end++ - environment);
    auxiliary = reinterpret_cast<Elf64_auxv_t*>(end);
    while (address_of(*end) != AT_NULL) end += 2;
    end += 2;
  }

  [[nodiscard]] Elf64_auxv_t& auxiliary_entry(unsigned long type) const {
    for (Elf64_auxv_t* entry = auxiliary; entry->a_type != AT_NULL; ++entry) {
      if (entry->a_type == type) return *entry;
    }
    fail("the kernel gave no auxiliary vector", "");
  }

  char** start;
  char** environment;
  char** end;
  std::size_t variable_count;
  Elf64_auxv_t* auxiliary;
};

// Makes the variables that ld.so is to see in place of the user's.
class Variables {
 public:
  Variables(char** environment, std::size_t count) : environment_(environment, count) {}

  // Hides the user's variable, since versions of ld.so differ on which of two would count.
  const char* take(std::string_view name) {
    const char* value = nullptr;
    for (char*& entry : environment_) {
      if (const char* found = value_of(entry, name)) {
        value = found;
        entry = filler();
      }
    }
    return value;
  }

  // Joins two lists, of which either may be null. ld.so is better off with no empty variable.
  static char* make(std::string_view name, const char* first, const char* second) {
    const std::string_view left = or_empty(first);
    const std::string_view right = or_empty(second);
    if (left.empty() && right.empty()) return filler();
    const std::size_t size = name.size() + left.size() + right.size() + 3;
    char* room = allocate(size);
    if (room == nullptr) fail("out of memory", "");
    TextBuffer text({room, size});
    return (text << name << "=" << left << (left.empty() || right.empty() ? "" : ":") << right)
        .c_str();
  }

  static char* filler() { return const_cast<char*>("KPACK_UNUSED="); }

 private:
  std::span<char*> environment_;
};

constinit Handoff handoff{};
std::array<char, 64> handoff_text;
std::array<char, 64> audit_text;

// ld.so cuts LD_AUDIT at colons, and ignores a long path. Such a module goes by an open file.
const char* audit_module_path() {
  const char* path = handoff.plan.find(Tag::audit_module);
  if (path == nullptr || !exists(path)) fail("the cache has lost ", or_empty(path));
  handoff.audit_file =
      has_colon(path) || std::string_view(path).size() >= NAME_MAX ? open_file(path) : -1;
  if (handoff.audit_file < 0) return path;
  return (TextBuffer(audit_text) << "/proc/self/fd/"
                                 << static_cast<unsigned long>(handoff.audit_file))
      .c_str();
}

void add_variables(char** environment, std::size_t count) {
  Variables user(environment, count);
  const Plan& plan = handoff.plan;
  char** added = environment + count;
  handoff.user_library_path = user.take("LD_LIBRARY_PATH");
  added[0] =
      Variables::make("LD_LIBRARY_PATH", handoff.user_library_path, plan.find(Tag::search_path));
  added[1] = Variables::make("LD_AUDIT", audit_module_path(), user.take("LD_AUDIT"));
  // The user's come first, as a sanitizer that they preload demands.
  added[2] = Variables::make("LD_PRELOAD", user.take("LD_PRELOAD"), plan.find(Tag::preloads));
  added[3] =
      Variables::make("GLIBC_TUNABLES", plan.find(Tag::tunables), user.take("GLIBC_TUNABLES"));
  added[4] = Variables::filler();
  added[5] = (TextBuffer(handoff_text)
              << handoff_variable << "=" << static_cast<unsigned long>(address_of(&handoff)))
                 .c_str();
}

}  // namespace

extern "C" [[noreturn]] [[gnu::used]] void shim_main(char** words) {
  const StartStack stack(words);
  handoff.environment = stack.environment;
  handoff.variable_count = stack.variable_count;
  handoff.plan = Plan::read();

  const char* path = handoff.plan.find(Tag::loader);
  if (path == nullptr) fail("found no plan at the end of /proc/self/exe", "; was it stripped?");
  const MappedLoader loader = map_loader(path, stack.auxiliary_entry(AT_PAGESZ).a_un.a_val);
  if (loader.base == nullptr) fail("cannot map ", path);
  stack.auxiliary_entry(AT_BASE).a_un.a_val = static_cast<unsigned long>(address_of(loader.base));

  // The copy lies below this frame, and the program's stack grows on from there.
  const auto size = static_cast<std::size_t>(stack.end - stack.start);
  const auto head =
      static_cast<std::size_t>(stack.environment - stack.start) + stack.variable_count;
  auto** copy = static_cast<char**>(__builtin_alloca((size + added_variables) * sizeof(char*)));
  for (std::size_t i = 0; i < size; ++i) copy[i < head ? i : i + added_variables] = words[i];
  add_variables(copy + head - stack.variable_count, stack.variable_count);
  jump(loader.entry, copy);
}

}  // namespace kpack::loader

KPACK_START(shim_main);
