#include "loader/launch.hpp"

#include <elf.h>
#include <linux/limits.h>

#include <array>
#include <initializer_list>
#include <string_view>

#include "loader/misses.hpp"
#include "loader/run_table.hpp"
#include "loader/system_calls.hpp"
#include "loader/text_buffer.hpp"
#include "loader/translate.hpp"

namespace kpack::loader {
namespace {

using std::string_view;

constexpr std::size_t header_size = 256;  // What Linux reads of a file, to tell its format.
constexpr std::size_t most_interpreters = 5;

// Hands out pieces of the caller's memory.
class Arena {
 public:
  explicit Arena(char* memory) : next_(memory) {}

  template <typename T>
  T* take(std::size_t count) {
    T* piece = reinterpret_cast<T*>(next_);
    next_ += (count * sizeof(T) + 7) / 8 * 8;
    return piece;
  }

  const char* join(std::initializer_list<string_view> parts) {
    std::size_t size = 1;
    for (const string_view part : parts) size += part.size();
    TextBuffer text({take<char>(size), size});
    for (const string_view part : parts) text << part;
    return text.c_str();
  }

  // Returns the words of `first` that are not null, and then `rest`.
  StringList list(std::initializer_list<const char*> first, StringList rest) {
    const std::size_t count = count_of(rest);
    auto* words = take<const char*>(first.size() + count + 1);
    std::size_t size = 0;
    for (const char* word : first) {
      if (word != nullptr) words[size++] = word;
    }
    for (std::size_t i = 0; i < count; ++i) words[size++] = rest[i];
    words[size] = nullptr;
    return words;
  }

  // Returns `texts`, with new paths in those that `is_wanted` takes, and room for two more.
  const char** translated(StringList texts, bool (*is_wanted)(string_view) = nullptr) {
    const std::size_t count = count_of(texts);
    auto* result = take<const char*>(count + 3);
    for (std::size_t i = 0; i < count; ++i) {
      const bool wanted = is_wanted == nullptr || is_wanted(texts[i]);
      const std::size_t size = wanted ? translate_text(texts[i], nullptr) : 0;
      char* buffer = take<char>(size);
      result[i] = size != 0 && translate_text(texts[i], buffer) != 0 ? buffer : texts[i];
    }
    result[count] = nullptr;
    return result;
  }

 private:
  char* next_;
};

// ld.so, libc and the sanitizers open the paths in these variables by their own system calls.
bool is_read_past_the_redirector(string_view variable) {
  const string_view name(variable.data(), variable.find('=') + 1);
  return name.starts_with("LD_") || name.ends_with("SAN_OPTIONS=") ||
         name.ends_with("SAN_SYMBOLIZER_PATH=") || name == "TZDIR=" || name == "LOCPATH=" ||
         name == "GCONV_PATH=";
}

// What kind of program a file is.
class ProgramFile {
 public:
  enum class Kind {
    unusable,  // execve will fail, or Linux knows a handler for the format.
    script,
    for_glibc,
    to_watch,
    apart,  // A setuid program takes no preload or tracer, and a bundle has its own redirector.
  };

  // `header` has header_size bytes.
  ProgramFile(long folder, const char* path, char* header)
      : header_(header), is_loader_(string_view(path).ends_with("/ld-linux.so.2")) {
    struct stat status {};
    if (!stat_path(path, status, folder) || !S_ISREG(status.st_mode) ||
        system_call(SYS_faccessat, folder, address_of(path), X_OK) != 0)
      return;
    file_ = system_call(SYS_openat, folder, address_of(path), O_RDONLY | O_CLOEXEC);
    kind = file_ < 0 ? Kind::to_watch : examine(status);
    close_file(file_);
  }

  Kind kind = Kind::unusable;
  // For a script, the two parts of its #! line. For a program, the sanitizer that it links first.
  const char* interpreter = nullptr;
  const char* option = nullptr;
  const char* sanitizer = "";

 private:
  Kind examine(const struct stat& status) {
    const string_view start = read_text(0);
    if (start.starts_with("#!")) return split_first_line() ? Kind::script : Kind::unusable;
    Elf64_Ehdr elf{};
    if (!start.starts_with(ELFMAG) || !read_at(file_, &elf, sizeof elf, 0)) return Kind::unusable;
    constexpr std::size_t magic_from_end = 20;  // As in bundle/bundle.cpp.
    if (((status.st_mode & S_ISUID) != 0 && status.st_uid != system_call(SYS_geteuid)) ||
        ((status.st_mode & S_ISGID) != 0 && status.st_gid != system_call(SYS_getegid)) ||
        read_text(static_cast<std::size_t>(status.st_size) - magic_from_end)
            .starts_with("kpackbdl"))
      return Kind::apart;
    // ldd asks the 32-bit ld.so about each file, and that can do no harm.
    if (elf.e_ident[EI_CLASS] != ELFCLASS64 && is_loader_) return Kind::apart;
    if (elf.e_ident[EI_CLASS] != ELFCLASS64 || elf.e_machine != own_machine) return Kind::to_watch;

    const Elf64_Phdr named = find_segment(elf, PT_INTERP);
    const string_view loader =
        named.p_type == PT_INTERP ? read_text(named.p_offset, named.p_filesz) : "";
    // Alpine's imitation of glibc has an ld-linux too.
    const bool is_glibc = loader.find("/ld-linux") != string_view::npos &&
                          (run_table()->head->host_has_glibc || loader != KPACK_LOADER);
    if ((!is_glibc && !loader.ends_with("/loader/shim")) || is_written_in_go(elf))
      return Kind::to_watch;
    // The host's ld.so has no audit module, and opens libraries past the redirector. That matters
    // to a program that a test has just built.
    return read_needs(elf) && is_glibc ? Kind::to_watch : Kind::for_glibc;
  }

  // Reads a text at `offset` into the header's buffer. Of a longer text, this reads the end.
  string_view read_text(std::size_t offset, std::size_t size = 0) {
    if (size >= header_size) offset += size - (header_size - 1);
    const long got = system_call(SYS_pread64, file_, address_of(header_), header_size - 1,
                                 static_cast<long>(offset));
    header_[got > 0 ? got : 0] = '\0';
    return header_;
  }

  // With an `address`, finds the segment that contains it.
  [[nodiscard]] Elf64_Phdr find_segment(const Elf64_Ehdr& elf, unsigned type,
                                        std::size_t address = 0) const {
    Elf64_Phdr segment{};
    for (std::size_t i = 0; i < elf.e_phnum; ++i) {
      if (read_at(file_, &segment, sizeof segment, elf.e_phoff + i * sizeof segment) &&
          segment.p_type == type && (address == 0 || address - segment.p_vaddr < segment.p_filesz))
        return segment;
    }
    return {};
  }

  // Go makes its own system calls, even in a program that links libc.
  bool is_written_in_go(const Elf64_Ehdr& elf) {
    constexpr string_view section = ".go.buildinfo";
    constexpr std::size_t most_bytes = 4096;
    Elf64_Shdr names{};
    if (elf.e_shoff == 0 ||
        !read_at(file_, &names, sizeof names, elf.e_shoff + elf.e_shstrndx * sizeof names))
      return false;
    for (std::size_t at = 0; at < names.sh_size && at < most_bytes;
         at += header_size - section.size()) {
      const long size = system_call(SYS_pread64, file_, address_of(header_), header_size,
                                    static_cast<long>(names.sh_offset + at));
      if (size > 0 &&
          string_view(header_, static_cast<std::size_t>(size)).find(section) != string_view::npos)
        return true;
    }
    return false;
  }

  // Finds the sanitizer, since ASan aborts unless its runtime is preloaded before the redirector.
  // Returns whether the program looks for its libraries at an old path.
  bool read_needs(const Elf64_Ehdr& elf) {
    const Elf64_Phdr dynamic = find_segment(elf, PT_DYNAMIC);
    const auto for_each_entry = [&](const auto& visit) {
      std::array<Elf64_Dyn, 32> entries{};
      for (std::size_t at = 0; at < dynamic.p_filesz; at += sizeof entries) {
        system_call(SYS_pread64, file_, address_of(entries.data()), sizeof entries,
                    static_cast<long>(dynamic.p_offset + at));
        for (const Elf64_Dyn& entry : entries) {
          if (entry.d_tag == DT_NULL) return;
          visit(entry.d_tag, entry.d_un.d_val);
        }
      }
    };
    std::size_t names = 0;
    for_each_entry([&](long tag, std::size_t value) { names = tag == DT_STRTAB ? value : names; });
    if (names == 0) return false;
    const Elf64_Phdr load = find_segment(elf, PT_LOAD, names);
    const std::size_t start = load.p_offset + names - load.p_vaddr;
    std::size_t first_needed = 0;
    bool has_old_path = false;
    for_each_entry([&](long tag, std::size_t value) {
      if (tag == DT_NEEDED && first_needed == 0) first_needed = value;
      if (tag == DT_NEEDED || tag == DT_RPATH || tag == DT_RUNPATH)
        has_old_path |= translate_text(read_text(start + value).data(), nullptr) != 0;
    });
    const string_view name = read_text(start + first_needed);
    if (name.starts_with("libasan.so") || name.starts_with("libclang_rt.asan")) sanitizer = header_;
    return has_old_path;
  }

  // As in Linux, all that follows the interpreter is one argument.
  bool split_first_line() {
    const auto is_blank = [](char c) { return c == ' ' || c == '\t'; };
    char* end = header_;
    while (*end != '\0' && *end != '\n') ++end;
    while (is_blank(end[-1])) --end;
    *end = '\0';
    char* at = header_ + 2;
    while (is_blank(*at)) ++at;
    interpreter = at;
    while (*at != '\0' && !is_blank(*at)) ++at;
    while (is_blank(*at)) *at++ = '\0';
    if (*at != '\0') option = at;
    return *interpreter != '\0';
  }

  char* header_;
  bool is_loader_;
  long file_ = -1;
};

// The redirector's constructor removes the two variables that this adds. ld.so obeys the last
// LD_PRELOAD, so the user's own can stay as it is.
StringList with_redirector(StringList variables, string_view sanitizer, string_view script,
                           Arena& arena) {
  const char** result = arena.translated(variables, is_read_past_the_redirector);
  std::size_t count = 0;
  string_view preloads;
  for (; result[count] != nullptr; ++count) {
    if (const char* value = value_of(result[count], "LD_PRELOAD")) preloads = value;
  }
  const string_view run = run_table()->plain_path;
  script.remove_prefix(script.rfind('/') + 1);
  result[count] = arena.join({"LD_PRELOAD=", preloads, preloads.empty() ? "" : ":", sanitizer,
                              sanitizer.empty() ? "" : ":", run, "/", redirector_name});
  result[count + 1] = arena.join({run_variable, "=", run, "/", script});
  result[count + 2] = nullptr;
  return result;
}

// For a program that gets no help but new paths in its arguments and variables.
Launch with_new_paths(const Launch& wanted, Arena& arena) {
  return {wanted.path, arena.translated(wanted.arguments), arena.translated(wanted.variables)};
}

bool is_under_debugger() {
  const long tracer = status_number(system_call(SYS_getpid), "\nTracerPid:");
  std::array<char, 40> text{};
  if (tracer == 0) return false;
  const long file = open_file(
      (TextBuffer(text) << "/proc/" << static_cast<unsigned long>(tracer) << "/comm").c_str());
  const long size = system_call(SYS_read, file, address_of(text.data()), text.size());
  close_file(file);
  return size > 0 &&
         string_view(text.data(), static_cast<std::size_t>(size)).find("gdb") != string_view::npos;
}

Launch under_watcher(Launch launch, Arena& arena) {
  const char* starter = arena.join({run_table()->plain_path, "/", starter_name});
  if (is_same_file(launch.path, starter)) return launch;
  // With an audit module, glibc's last clean-up looks to valgrind like an invalid free.
  const string_view name = launch.path;
  if ((name.ends_with("-amd64-linux") || name.ends_with("-arm64-linux")) &&
      count_of(launch.arguments) > 0) {
    launch.arguments =
        arena.list({launch.arguments[0], "--run-libc-freeres=no"}, launch.arguments + 1);
  }
  if (run_table()->head->is_unwatched) return with_new_paths(launch, arena);
  // A debugger would take the starter for its program, and halt it before it could give the cause.
  if (is_under_debugger()) {
    report_miss(MissKind::unwatched, launch.path);
    return {"", launch.arguments, launch.variables};
  }
  return {starter, arena.list({starter, watch_command, launch.path}, launch.arguments),
          launch.variables};
}

}  // namespace

std::size_t room_for(const Launch& wanted) {
  constexpr std::size_t copies = most_interpreters + 3;
  std::size_t room = copies * (3UL * PATH_MAX + 2 * run_table()->longest_path);
  for (const StringList list : {wanted.arguments, wanted.variables}) {
    for (StringList text = list; text != nullptr && *text != nullptr; ++text) {
      room += copies * sizeof(char*) + 2 * translate_text(*text, nullptr) +
              (value_of(*text, "LD_PRELOAD") != nullptr ? string_view(*text).size() : 0);
    }
  }
  return room;
}

Launch prepare_launch(const Launch& wanted, char* memory) {
  using Kind = ProgramFile::Kind;
  Arena arena(memory);
  Launch launch = wanted;
  for (std::size_t depth = 0;; ++depth) {
    const char* old_path = launch.path;
    const Translation translation(old_path);
    launch.path = translation.result(AT_FDCWD, Use::start, arena.take<char>(translation.room()));
    const ProgramFile file(AT_FDCWD, launch.path, arena.take<char>(header_size));
    if (file.kind == Kind::script && depth < most_interpreters) {
      const StringList rest = count_of(launch.arguments) > 0 ? launch.arguments + 1 : nullptr;
      launch.path = file.interpreter;
      launch.arguments = arena.list({file.interpreter, file.option, old_path}, rest);
    } else if (file.kind == Kind::for_glibc) {
      // Python finds its library from its first argument.
      if (launch.path != old_path && is_in(launch.path, "/python") &&
          count_of(launch.arguments) > 0)
        launch.arguments = arena.list({launch.path}, launch.arguments + 1);
      return {
          launch.path, launch.arguments,
          with_redirector(launch.variables, file.sanitizer, depth > 0 ? wanted.path : "", arena)};
    } else if (file.kind == Kind::to_watch) {
      return under_watcher(launch, arena);
    } else {
      return with_new_paths(launch, arena);
    }
  }
}

bool needs_starter(long folder, const char* path) {
  std::array<char, header_size> header{};
  const ProgramFile::Kind kind = ProgramFile(folder, path, header.data()).kind;
  return kind != ProgramFile::Kind::unusable && kind != ProgramFile::Kind::to_watch;
}

}  // namespace kpack::loader
