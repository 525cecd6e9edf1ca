// The shim is the ELF interpreter of every packed dynamic program. Read this file first.
//
// The problem
//
// Suppose that a test was built on Debian 12, with glibc 2.36, and must run on CentOS 7, with glibc
// 2.17. The bundle contains the newer glibc and the test's other libraries, but the program names
// /lib64/ld-linux-x86-64.so.2 as its interpreter, which is the host's dynamic linker (ld.so). An
// ld.so works only with the libc of its own version, and the host's will not look in the bundle.
//
// Each of the usual remedies breaks something that test suites do:
//
//  - LD_LIBRARY_PATH is inherited. When a test starts the host's /bin/sh, the shell loads the
//    packed libc with the host's ld.so, and crashes.
//  - Running "ld.so --library-path DIR program" makes /proc/self/exe point to ld.so. A program that
//    starts itself again, or looks for files beside itself, then fails.
//  - Setting RPATHs means editing libraries, which NVIDIA's licence forbids.
//
// The approach
//
// The program is started by an ordinary execve, and the libraries stay as they are. Only the
// program's interpreter changes:
//
//  1. When the launcher unpacks a program, it points PT_INTERP at the shim and appends a "plan" to
//     the file. The plan says which ld.so to use, and which file provides each library. See
//     plan.hpp.
//  2. The kernel maps the program and the shim, and starts the shim.
//  3. The shim reads the plan from /proc/self/exe, and maps that ld.so as the kernel would have.
//  4. The shim copies the start-up stack, adds LD_AUDIT and a few other variables to the copy, and
//     jumps to ld.so, which finds everything as if the kernel had started it.
//  5. ld.so loads the audit module (audit.cpp). The module restores the user's environment, so that
//     neither the test nor its children see the added variables, and then tells ld.so where each
//     library is.
//
// A plan may also name a library to preload, locales.cpp, which makes the packed locales visible.
// The redirector (redirect_files.cpp) is no part of the plan, since the host's programs get it too.
//
// gdb learns of each new library through a breakpoint on _dl_debug_state, which it looks for in the
// program's interpreter. So the shim has a function of that name, and the audit module calls it.
//
// The shim runs before any libc exists, so it makes system calls directly. Nothing relocates the
// shim either, so it must have no pointer in its initialised data, and no constructor.
#include <elf.h>
#include <linux/limits.h>

#include <array>
#include <span>

#include "base/exit_codes.hpp"
#include "loader/plan.hpp"
#include "loader/run_table.hpp"
#include "loader/system_calls.hpp"
#include "loader/text_buffer.hpp"

namespace kpack::loader {
namespace {

// Rounds `size` up to whole pages. Linux does so itself in mmap, but qemu does not when it emulates
// pages that are larger than its host's.
std::size_t whole_pages(std::size_t size, std::size_t page_size) {
  return (size + page_size - 1) / page_size * page_size;
}

bool map_segment(long file, char* base, const Elf64_Phdr& segment, std::size_t page_size) {
  const int protection = ((segment.p_flags & PF_R) != 0 ? PROT_READ : 0) |
                         ((segment.p_flags & PF_W) != 0 ? PROT_WRITE : 0) |
                         ((segment.p_flags & PF_X) != 0 ? PROT_EXEC : 0);
  const std::size_t lead = segment.p_vaddr % page_size;
  if (segment.p_filesz > 0 &&
      map(base + segment.p_vaddr - lead, whole_pages(lead + segment.p_filesz, page_size),
          protection, MAP_FIXED, file, segment.p_offset - lead) == nullptr) {
    return false;
  }
  if (segment.p_memsz == segment.p_filesz) return true;

  // The segment ends with zero-filled data (.bss). ld.so's early allocator also relies on the rest
  // of the last page being zero.
  std::size_t at =
      segment.p_filesz > 0 ? segment.p_vaddr + segment.p_filesz : segment.p_vaddr - lead;
  for (; at % page_size != 0; ++at) base[at] = 0;
  const std::size_t end = whole_pages(segment.p_vaddr + segment.p_memsz, page_size);
  return at >= end || map(base + at, end - at, protection, MAP_FIXED | MAP_ANONYMOUS) != nullptr;
}

struct MappedLoader {
  char* base = nullptr;  // Null on failure.
  const char* entry = nullptr;
};

// Maps the ld.so in `file` into memory, as the kernel maps a program's interpreter.
MappedLoader map_loader(long file, std::size_t page_size) {
  Elf64_Ehdr header{};
  std::array<Elf64_Phdr, 32> table{};
  if (!read_at(file, &header, sizeof header, 0) || header.e_type != ET_DYN ||
      header.e_phnum > table.size() ||
      !read_at(file, table.data(), header.e_phnum * sizeof(Elf64_Phdr), header.e_phoff)) {
    return {};
  }
  const std::span segments(table.data(), header.e_phnum);

  // A prelinked ld.so, as on CentOS 6, does not start at address 0.
  std::size_t low = ~std::size_t{0};
  std::size_t high = 0;
  for (const auto& segment : segments) {
    if (segment.p_type != PT_LOAD) continue;
    if (segment.p_vaddr < low) low = segment.p_vaddr / page_size * page_size;
    high = segment.p_vaddr + segment.p_memsz;
  }
  char* reserved = map(nullptr, high - low, PROT_NONE, MAP_ANONYMOUS);
  if (reserved == nullptr) return {};
  char* base = reserved - low;
  for (const auto& segment : segments) {
    if (segment.p_type == PT_LOAD && !map_segment(file, base, segment, page_size)) return {};
  }
  return {base, base + header.e_entry};
}

[[noreturn]] void fail(std::string_view what, std::string_view subject) {
  write_error("kpack: cannot start a packed program: ");
  write_error(what);
  write_error(subject);
  write_error("\n");
  exit_with(exit_code::test_not_loaded);
}

std::string_view or_empty(const char* text) {
  return text != nullptr ? text : "";
}

// The stack that the kernel gives a new process. It is an array of words: argc, the arguments, a
// null, the environment variables, a null, and the auxiliary vector.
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

// Edits the copy of the environment that ld.so will read.
class LoaderEnvironment {
 public:
  LoaderEnvironment(char** environment, std::size_t count) : environment_(environment, count) {}

  // Removes the variable `name` and returns its value, or null if it was not set. It cannot stay,
  // because versions of ld.so disagree on which of two variables with one name counts.
  const char* take(std::string_view name) {
    const char* value = nullptr;
    for (char*& entry : environment_) {
      if (const char* found = value_of(entry, name)) {
        value = found;
        entry = placeholder();
      }
    }
    return value;
  }

  // Returns "name=first:second", where either list may be null. If both are empty, it returns the
  // placeholder, so that ld.so never has to interpret an empty list.
  static char* make(std::string_view name, const char* first, const char* second) {
    const std::string_view left = or_empty(first);
    const std::string_view right = or_empty(second);
    if (left.empty() && right.empty()) return placeholder();
    const std::size_t size = name.size() + left.size() + right.size() + 3;
    char* buffer = allocate(size);
    if (buffer == nullptr) fail("out of memory", "");
    TextBuffer text({buffer, size});
    return (text << name << "=" << left << (left.empty() || right.empty() ? "" : ":") << right)
        .c_str();
  }

  // A harmless variable, which keeps the number of entries in the environment fixed.
  static char* placeholder() { return const_cast<char*>("KPACK_UNUSED="); }

 private:
  std::span<char*> environment_;
};

constinit Handoff handoff{};
std::array<char, 64> handoff_text;
std::array<char, 64> audit_text;
std::array<char, 64> tunable_text;

// Returns the audit module's path for LD_AUDIT. ld.so splits that variable at colons and ignores a
// long path, so such a path is opened here and passed as /proc/self/fd/N.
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

// Returns the thread-local storage that the library `name` of LD_PRELOAD needs.
std::size_t storage_of_preload(std::string_view name) {
  if (name.empty() || name.ends_with(redirector_name)) return 0;
  std::array<char, PATH_MAX> path{};
  const long file = name.starts_with('/') ? open_file((TextBuffer(path) << name).c_str()) : -1;
  // Only ld.so can find a library by its name. TSan's needs far more than any other.
  if (file < 0) return name.find("tsan") != std::string_view::npos ? 1U << 20U : 1U << 13U;
  Elf64_Ehdr header{};
  std::size_t size = 0;
  read_at(file, &header, sizeof header, 0);
  for (std::size_t i = 0; i < header.e_phnum; ++i) {
    Elf64_Phdr segment{};
    read_at(file, &segment, sizeof segment, header.e_phoff + i * sizeof segment);
    if (segment.p_type == PT_TLS) size = segment.p_memsz + segment.p_align;
  }
  close_file(file);
  return size;
}

// With an audit module, ld.so sizes static thread-local storage before it has seen the libraries,
// so one that has much (jemalloc, TSan) would not load. Returns the tunable that reserves enough.
const char* storage_tunable(std::string_view preloads) {
  std::size_t size = number_at(handoff.plan.find(Tag::tls_bytes));
  while (!preloads.empty()) {
    const std::size_t end = preloads.find_first_of(": ");
    size += storage_of_preload({preloads.data(), end < preloads.size() ? end : preloads.size()});
    preloads.remove_prefix(end < preloads.size() ? end + 1 : preloads.size());
  }
  constexpr std::size_t usual = 512;
  return size == 0 ? nullptr
                   : (TextBuffer(tunable_text) << "glibc.rtld.optional_static_tls=" << size + usual)
                         .c_str();
}

std::array<Elf64_Phdr, 32> program_headers;

// ld.so also takes the alignment of that storage from the program alone. So a program that has no
// thread-local variables is given one, in a copy of its headers. A program that has some keeps its
// headers, since another alignment would move those variables.
void align_storage(const StartStack& stack) {
  const char* wanted = handoff.plan.find(Tag::tls_alignment);
  auto& address = stack.auxiliary_entry(AT_PHDR).a_un.a_val;
  auto& count = stack.auxiliary_entry(AT_PHNUM).a_un.a_val;
  if (wanted == nullptr || count >= program_headers.size()) return;
  const auto copy = static_cast<unsigned long>(address_of(program_headers.data()));
  for (std::size_t i = 0; i < count; ++i) {
    Elf64_Phdr& header = program_headers[i] = pointer_at<const Elf64_Phdr>(address)[i];
    if (header.p_type == PT_TLS) return;
    if (header.p_type == PT_PHDR) header.p_vaddr += copy - address;  // It tells the load address.
  }
  program_headers[count++] = {.p_type = PT_TLS, .p_memsz = 1, .p_align = number_at(wanted)};
  address = copy;
}

// Fills the `added_variables` slots that follow the `count` variables of `environment`.
void add_variables(char** environment, std::size_t count) {
  LoaderEnvironment user(environment, count);
  const Plan& plan = handoff.plan;
  char** added = environment + count;
  handoff.user_library_path = user.take("LD_LIBRARY_PATH");
  added[0] = LoaderEnvironment::make("LD_LIBRARY_PATH", handoff.user_library_path,
                                     plan.find(Tag::search_path));
  added[1] = LoaderEnvironment::make("LD_AUDIT", audit_module_path(), user.take("LD_AUDIT"));
  // The user's libraries come first, because a preloaded sanitizer insists on being first.
  const char* preloads = user.take("LD_PRELOAD");
  added[2] = LoaderEnvironment::make("LD_PRELOAD", preloads, plan.find(Tag::preloads));
  added[3] = LoaderEnvironment::make("GLIBC_TUNABLES", storage_tunable(or_empty(preloads)),
                                     user.take("GLIBC_TUNABLES"));
  added[4] = LoaderEnvironment::placeholder();
  added[5] = (TextBuffer(handoff_text)
              << handoff_variable << "=" << static_cast<unsigned long>(address_of(&handoff)))
                 .c_str();
}

}  // namespace

// The packer hides this section from debuggers: see hide_debugger_hook() in elf/interpreter.hpp.
extern "C" [[gnu::section(".debugger_hook")]] void tell_debugger() {}
// Only an alias is exported, because taking an exported function's address can need a relocation.
asm(".globl _dl_debug_state; .set _dl_debug_state, tell_debugger");

extern "C" [[noreturn]] [[gnu::used]] void shim_main(char** words) {
  const StartStack stack(words);
  handoff.environment = stack.environment;
  handoff.variable_count = stack.variable_count;
  handoff.plan = Plan::read();

  const char* path = handoff.plan.find(Tag::loader);
  if (path == nullptr) fail("found no plan at the end of /proc/self/exe", "; was it stripped?");
  const long file = open_file(path);
  const MappedLoader loader = map_loader(file, stack.auxiliary_entry(AT_PAGESZ).a_un.a_val);
  if (loader.base == nullptr) fail("cannot map ", path);
  close_file(file);
  handoff.loader_base = loader.base;
  handoff.tell_debugger = tell_debugger;
  stack.auxiliary_entry(AT_BASE).a_un.a_val = static_cast<unsigned long>(address_of(loader.base));
  align_storage(stack);

  // The kernel's stack has no room for more variables, so ld.so gets a copy with a gap after the
  // last one. The copy lies below this frame, and the program's stack grows down from there.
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
