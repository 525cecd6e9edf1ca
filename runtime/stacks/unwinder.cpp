#include "stacks/unwinder.hpp"

#include <elfutils/libdwelf.h>
#include <elfutils/libdwfl.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstring>

#include "base/error.hpp"
#include "base/files.hpp"
#include "base/format.hpp"
#include "base/path.hpp"

namespace kpack::stacks {
namespace {

constexpr std::size_t most_frames = 256;

#if defined(__x86_64__)
constexpr std::uint64_t address_bits = ~std::uint64_t{0};
#else
// Pointer authentication signs a return address in its high bits, which libdw 0.188 does not know.
constexpr std::uint64_t address_bits = (std::uint64_t{1} << 48U) - 1;
constexpr unsigned link_register = 30;
#endif

// libdw's own function would open the process's memory to read the vDSO, which Yama allows only to
// an ancestor. So each module's user data is the memory that the subreaper opened.
int find_elf(Dwfl_Module* module, void** user_data, const char* name, Dwarf_Addr base,
             char** file_name, Elf** elf) {
  if (!std::string_view(name).starts_with("[vdso"))
    return dwfl_linux_proc_find_elf(module, user_data, name, base, file_name, elf);
  Dwarf_Addr end = 0;
  dwfl_module_info(module, nullptr, nullptr, &end, nullptr, nullptr, nullptr, nullptr);
  static std::string image;
  image.resize(end - base);
  if (pread(static_cast<Fd*>(*user_data)->get(), image.data(), image.size(),
            static_cast<off_t>(base)) > 0)
    *elf = elf_memory(image.data(), image.size());
  return -1;
}

bool has_build_id(int file, std::string_view wanted) {
  Elf* elf = elf_begin(file, ELF_C_READ_MMAP, nullptr);
  const void* id = nullptr;
  const bool matches = elf != nullptr && dwelf_elf_gnu_build_id(elf, &id) == std::ssize(wanted) &&
                       std::memcmp(id, wanted.data(), wanted.size()) == 0;
  elf_end(elf);
  return matches;
}

// Opens the separate debug file of the module at `path`, if this host has the file. libdw's own
// function would also ask debuginfod servers, for which it needs dlopen.
int find_debug_file(Dwfl_Module* module, void** /*user_data*/, const char* /*name*/,
                    Dwarf_Addr /*base*/, const char* path, const char* link, GElf_Word checksum,
                    char** /*found*/) {
  const unsigned char* bytes = nullptr;
  GElf_Addr address = 0;
  const int size = dwfl_module_build_id(module, &bytes, &address);
  // Without a checksum, libdw is asking for a file that dwz has shared among modules.
  if (size < 2 || path == nullptr || link == nullptr || checksum == 0) return -1;
  const std::string_view id(reinterpret_cast<const char*>(bytes), static_cast<std::size_t>(size));
  std::string digits;
  for (const char byte : id) digits += sformat("{:02x}", static_cast<unsigned char>(byte));
  for (const std::string& candidate :
       {join_path(parent_of(path), link), join_path(parent_of(path), sformat(".debug/{}", link)),
        sformat("/usr/lib/debug/.build-id/{}.debug", digits.insert(2, "/"))}) {
    const int file = is_file(candidate) ? open(candidate.c_str(), O_RDONLY | O_CLOEXEC) : -1;
    if (file < 0) continue;
    if (has_build_id(file, id)) return file;
    close(file);
  }
  return -1;
}

bool is_part_of_kpack(Dwfl_Module* module) {
  const std::string_view path =
      dwfl_module_info(module, nullptr, nullptr, nullptr, nullptr, nullptr, nullptr, nullptr);
  return std::ranges::any_of(
      std::array{"/loader/redirect.so", "/loader/audit.so", "/loader/preload.so", "/loader/shim"},
      [&](const char* part) { return path.ends_with(part); });
}

bool set_registers(Dwfl_Thread* target, void* argument) {
  const Thread& thread = *static_cast<Thread*>(argument);
  if (!thread.registers) return false;
  for (unsigned number = 0; number < ThreadRegisters::count; ++number) {
    const Dwarf_Word value = thread.registers->values.at(number) & address_bits;
    if (!thread.has_only_pc_and_sp || number == ThreadRegisters::stack_pointer)
      dwfl_thread_state_registers(target, static_cast<int>(number), 1, &value);
  }
  dwfl_thread_state_register_pc(target, thread.registers->pc);
  return true;
}

struct Walk {
  Dwfl* modules;
  Stack stack;
  std::size_t steps = 0;
};

int add_frame(Dwfl_Frame* frame, void* argument) {
  Walk& walk = *static_cast<Walk*>(argument);
  Dwarf_Addr address = 0;
  bool is_current_instruction = false;
  if (!dwfl_frame_pc(frame, &address, &is_current_instruction)) return DWARF_CB_ABORT;
  walk.stack.has_more = ++walk.steps > most_frames;
  if (walk.stack.has_more) return DWARF_CB_ABORT;
  if (!is_current_instruction) --address;  // A return address may belong to the next line.
  Dwfl_Module* module = dwfl_addrmodule(walk.modules, address);
  if (module == nullptr || !is_part_of_kpack(module)) walk.stack.addresses.push_back(address);
  return DWARF_CB_OK;
}

}  // namespace

Unwinder::Unwinder(pid_t id, const Fd& memory) : memory_(memory) {
  static constexpr Dwfl_Callbacks for_files{.find_elf = find_elf,
                                            .find_debuginfo = find_debug_file};
  static constexpr Dwfl_Thread_Callbacks for_threads{
      .next_thread = [](Dwfl* /*modules*/, void* /*self*/, void** /*thread*/) { return 0; },
      .get_thread =
          [](Dwfl* /*modules*/, pid_t /*id*/, void* self, void** thread) {
            *thread = &static_cast<Unwinder*>(self)->current_;
            return true;
          },
      .memory_read =
          [](Dwfl* /*modules*/, Dwarf_Addr address, Dwarf_Word* word, void* self) {
            return static_cast<Unwinder*>(self)->read_word(address, *word);
          },
      .set_initial_registers = set_registers};
  const auto lend_memory = [](Dwfl_Module* /*module*/, void** user_data, const char* /*name*/,
                              Dwarf_Addr /*start*/, void* file) -> int {
    *user_data = file;
    return DWARF_CB_OK;
  };

  modules_ = dwfl_begin(&for_files);
  if (const int error = dwfl_linux_proc_report(modules_, id); error != 0)
    throw Error(error > 0 ? std::strerror(error) : dwfl_errmsg(-1));
  dwfl_report_end(modules_, nullptr, nullptr);
  dwfl_getmodules(modules_, lend_memory, const_cast<Fd*>(&memory), 0);
  if (!dwfl_attach_state(modules_, nullptr, id, &for_threads, this)) throw Error(dwfl_errmsg(-1));
}

Stack Unwinder::unwind(const Thread& thread) {
  current_ = thread;
  Walk walk{modules_};
  leave_bad_call(walk.stack);
  dwfl_getthread_frames(modules_, thread.id, add_frame, &walk);
  return walk.stack;
}

bool Unwinder::read_word(std::uint64_t address, std::uint64_t& word) const {
  if (pread(memory_.get(), &word, sizeof word, static_cast<off_t>(address)) != sizeof word)
    return false;
  word &= address_bits;
  return true;
}

// After a call through a null or wild pointer, no table says how to find the caller. This adds the
// bad address to `stack`, and moves the current thread's registers back to the call.
void Unwinder::leave_bad_call(Stack& stack) {
  std::uint64_t word = 0;
  if (!current_.registers || current_.has_only_pc_and_sp) return;
  ThreadRegisters& registers = *current_.registers;
  if (read_word(registers.pc & ~std::uint64_t{7}, word)) return;
#if defined(__x86_64__)
  if (!read_word(registers.values[ThreadRegisters::stack_pointer], word)) return;
  registers.values[ThreadRegisters::stack_pointer] += sizeof word;
#else
  word = registers.values[link_register] & address_bits;
#endif
  stack.addresses.push_back(registers.pc);
  registers.pc = word - 1;
}

}  // namespace kpack::stacks
