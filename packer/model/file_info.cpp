#include "model/file_info.hpp"

#include <elf.h>

#include <algorithm>
#include <array>

#include "base/environment.hpp"
#include "base/error.hpp"
#include "base/files.hpp"
#include "base/path.hpp"
#include "bundle/bundle.hpp"
#include "elf/system_libraries.hpp"
#include "host/requirements.hpp"
#include "model/build_systems.hpp"

namespace kpack {
namespace {

constexpr std::size_t longest_script_line = 256;  // As in Linux.
constexpr const char* not_executable = "it is not executable; chmod +x it";

FileInfo examine_elf(const ElfFile& elf, bool executable, bool strict) {
  if (elf.type == ElfFile::Type::library && !elf.is_foreign) return {EntryKind::library, &elf};
  if (elf.type != ElfFile::Type::program) {
    return {.is_object = elf.type == ElfFile::Type::object,
            .obstacle =
                executable ? "it is an ELF file, but no program; chmod -x it if it is data" : ""};
  }
  if (!strict && elf.is_foreign) return {};
  // A zip file loses the execute bit, and that must not lose a suite.
  const Framework* framework = framework_of(elf);
  if (!executable && (framework == nullptr || !strict)) return {.obstacle = not_executable};
  return {EntryKind::program, &elf, framework};
}

FileInfo examine_text(std::string_view start, bool executable) {
  const auto broken = [](const char* why) {
    return FileInfo{.obstacle = why, .is_broken_script = true};
  };
  const bool marked = start.starts_with("\xEF\xBB\xBF#!");
  if (!marked && !start.starts_with("#!")) {
    return {.obstacle =
                executable ? "it has no #! line; add one, or chmod -x it if it is data" : ""};
  }
  if (!executable) return {.obstacle = not_executable};
  if (marked) return broken("a byte order mark hides its #! line from Linux; save it without one");
  const std::string_view line = start.substr(2, start.find('\n') - 2);
  if (contains(line, "\r")) {
    return broken("Linux cannot start a script whose lines end in CRLF; run dos2unix on it");
  }
  if (words(line).empty()) return broken("its #! line names no interpreter; add one");
  return {.interpreter = words(line)};
}

}  // namespace

bool FileInfo::is_python_script() const {
  return !interpreter.empty() && has_python_name(interpreter_name(interpreter));
}

bool has_script_name(const std::string& path) {
  static const Strings patterns{"*.cmake", "*.sh", "*.bash", "*.env", "*.py", "*.pl"};
  return matches_any(patterns, path);
}

bool has_shell_name(const std::string& path) {
  return contains(Strings{"sh", "bash", "dash", "ash", "ksh", "mksh"}, name_of(path));
}

bool is_shared_folder(const std::string& folder) {
  return folder == Environment::inherited().get("HOME") ||
         matches_any({"/", "/tmp", "/var", "/var/tmp", "/home", "/opt", "/usr", "/usr/local",
                      "/etc", "/etc/*", "/bin", "/usr/bin", "/usr/share", "/lib", "/lib64",
                      "/usr/lib", "/usr/lib64", "*/lib/*-linux-gnu"},
                     folder);
}

bool has_python_name(const std::string& path) {
  return matches_any(
      {"python", "python3", "python3.[0-9]", "python3.[0-9][0-9]", "python3.[0-9][0-9]t"},
      name_of(path));
}

bool has_test_name(const std::string& path) {
  static const Strings patterns{"test*", "*_test", "*_tests"};
  const std::string name = name_of(path);
  return matches_any(patterns, name) || matches_any(patterns, name.substr(0, name.rfind('.')));
}

std::optional<OmissionRule> tool_folder_kind(const std::string& folder) {
  using enum OmissionRule;
  using Row = std::pair<const char*, OmissionRule>;
  constexpr std::array names{
      Row{".git", version_control},     Row{".hg", version_control},
      Row{".svn", version_control},     Row{"CMakeFiles", build_state},
      Row{"__pycache__", cache},        Row{".tox", virtual_environment},
      Row{".nox", virtual_environment}, Row{generated_folder, other_build_tree}};
  for (const auto& [name, kind] : names) {
    if (name_of(folder) == name) return kind;
  }
  // A test's data may have a marker file's name, so the name alone is not enough.
  const auto has = [&](const char* name, std::string_view text = {}) {
    const std::string path = join_path(folder, name);
    return link_status_of(path) &&
           (text.empty() || contains(try_read_file(path).value_or(""), text));
  };
  const BuildSystem* system = build_system_at(folder);
  if (system != nullptr && !system->builds_in_place) return other_build_tree;
  if (has("pyvenv.cfg", "home") || has("conda-meta")) return virtual_environment;  // As in PEP 405.
  // The Cache Directory Tagging Specification, which mypy, ruff and cargo follow.
  if (has("CACHEDIR.TAG", "Signature: 8a477f597d28d172789f06886806bc55")) return cache;
  return std::nullopt;
}

Strings plain_files_below(const std::string& folder) {
  Strings files;
  for (auto& path : paths_matching(folder, "[!.]*")) {
    if (is_file(path)) {
      files.push_back(std::move(path));
    } else if (is_folder(path) && !read_link(path) && !tool_folder_kind(path)) {
      std::ranges::move(plain_files_below(path), std::back_inserter(files));
    }
  }
  return files;
}

const Framework* framework_of(const ElfFile& elf) {
  for (const Framework* framework : all_frameworks()) {
    if (elf.first_text_held(framework->marks)) return framework;
  }
  return nullptr;
}

const Cpu* cpu_of_program(const std::string& path) {
  if (!is_file(path)) return nullptr;
  for (const Cpu* cpu : known_cpus) {
    const ElfFiles files(*cpu);
    if (is_loadable(path, *cpu) && examine_file(path, false, files).kind == EntryKind::program)
      return cpu;
  }
  return nullptr;
}

FileInfo examine_file(const std::string& path, bool strict, const ElfFiles& elf_files) {
  const Fd file = Fd::open(path);
  const bool executable = (file.status().st_mode & 0111U) != 0;
  const std::string start =
      file.read_at(0, std::min<std::uint64_t>(file.size(), longest_script_line));
  if (start.starts_with("!<arch>\n") || start.starts_with("!<thin>\n")) return {.is_object = true};
  if (trim(start).starts_with("-----BEGIN ") && contains(start, " PRIVATE KEY"))
    return {.is_private_key = true};
  if (!start.starts_with(ELFMAG)) return examine_text(start, executable);
  if (has_trailer(file)) return {.is_bundle = true};
  try {
    return examine_elf(elf_files.read(path), executable, strict);
  } catch (const Error&) {
    if (strict && (executable || has_library_name(path))) throw;
    return {.obstacle = "it is a broken ELF file; build or copy it again"};
  }
}

}  // namespace kpack
