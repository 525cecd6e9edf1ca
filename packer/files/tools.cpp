#include "files/tools.hpp"

#include <algorithm>
#include <set>

#include "base/error.hpp"
#include "base/files.hpp"
#include "base/format.hpp"
#include "base/relocator.hpp"
#include "bundle/layout.hpp"
#include "files/compilers.hpp"
#include "files/toolkits.hpp"
#include "host/requirements.hpp"
#include "process/spawn.hpp"

namespace kpack {
namespace {

bool any_script_names(const std::string& path, const FileSet& files) {
  return std::ranges::any_of(files.items(), [&](const auto& named) {
    const auto& [entry, source] = named.second;
    return entry.kind == EntryKind::data && entry.reason == Reason::project &&
           has_script_name(source.path) && !paths_below(path, read_file(source.path)).empty();
  });
}

void add_tool(const Tool& tool, const ElfFiles& elf_files, FileSet& files) {
  if (!tool.only_if_named.empty() && !any_script_names(tool.only_if_named, files)) return;
  if (files.find(tool.entry) == nullptr) {
    FileInfo info = examine_file(tool.path, false, elf_files);
    files.add_file(tool.entry, tool.path, info.kind, {Reason::tool});
    info.folder = parent_of(tool.path);
    files.info[tool.entry] = std::move(info);
  }
  // A tool's data has many files, so it lies among the libraries, which runs share.
  for (const auto& folder : tool.folders) {
    const BundlePath place(layout::tools + folder);
    if (files.find(place) != nullptr) continue;
    files.add_link(place, relative_path(layout::system + real_path(folder), parent_of(place)),
                   {Reason::tool, tool.entry});
    files.add_system_folder(real_path(folder), {Reason::tool, tool.entry});
  }
}

// Packs the program at `path`, so that it is at that path for the tests. Returns its entry.
BundlePath add_program(const std::string& path, const Sources& sources, FileSet& files) {
  const std::string real = real_path(path);
  const std::string known = sources.known_paths().entry_for(path);
  if (files.follow(known) != nullptr && !is_within(known, layout::tools)) return BundlePath(known);
  // A program such as busybox goes by the name that it is started with.
  BundlePath entry(layout::tools + join_path(real_path(parent_of(path)), name_of(path)));
  add_tool({real, entry}, *sources.elf_files, files);
  for (const auto& spelling :
       {normal_path(path), "/bin/" + name_of(path), "/usr/bin/" + name_of(path)}) {
    if (try_real_path(spelling) == real) files.old_paths[spelling] = entry;
  }
  return entry;
}

void add_link_to(const BundlePath& program, const BundlePath& link, FileSet& files) {
  files.add_link(link, relative_path(program, parent_of(link)), {Reason::tool});
}

// CMake and Perl cannot do without their modules.
void add_modules(const std::string& path, const BundlePath& entry, const Sources& sources,
                 FileSet& files) {
  if (name_of(path) == "cmake") {
    add_tool({real_path(path), entry,
              paths_matching(parent_of(real_path(path)), "../share/cmake*/Modules")},
             *sources.elf_files, files);
  }
  if (name_of(path) != "perl") return;
  const auto [ending, folders] =
      run_captured({{path, "-le", "print for @INC"}, Environment(), "/"}, 60);
  for (const auto& folder : ending.exited_with(0) ? split(folders, "\n") : Strings{}) {
    if (!folder.starts_with('/') || !is_folder(folder)) continue;
    files.add_system_folder(real_path(folder), {Reason::tool, entry});
    files.old_paths[folder] = layout::system + real_path(folder);
  }
}

// Returns true if `path` is a compiler, which needs more than its libraries.
bool add_if_compiler(const std::string& path, const Options& options, const Sources& sources,
                     FileSet& files) {
  if (!sources.elf_files->is_for_here()) return false;
  if (has_compiler_name(path)) {
    add_compiler(path, options, sources, files);
    return true;
  }
  if (!add_toolkit_compiler(path, sources, files)) return false;
  // A toolkit's compiler hands the CPU's code to g++.
  if (const auto host_compiler = find_program("g++", Environment::inherited()))
    add_compiler(*host_compiler, options, sources, files);
  return true;
}

// Triton builds a C module before it can launch any kernel, with $CC, or else gcc, or else clang.
void add_compiler_for_triton(const Options& options, const Sources& sources, const Logger& warn,
                             FileSet& files) {
  if (!sources.python.is_embedded() || !sources.packed_modules.contains("triton")) return;
  const Environment environment = Environment::inherited();
  const std::string chosen = variables_of(options).contains("CC")
                                 ? variables_of(options)["CC"]
                                 : environment.get("CC").value_or("");
  std::optional<std::string> path;
  for (const auto& name : chosen.empty() ? Strings{"gcc", "clang"} : Strings{chosen}) {
    if (!path) path = find_program(name, environment);
  }
  try {
    if (!path) throw Error(chosen.empty() ? "no gcc or clang is on PATH" : "CC names no program");
    add_compiler(*path, options, sources, files);
    if (!chosen.empty()) files.variables["CC"] = name_of(*path);
  } catch (const Error& error) {
    warn(sformat("Triton will need a C compiler on the target, as none can be packed: {}",
                 error.what()));
  }
}

void add_named_tool(const std::string& name, const Options& options, const Sources& sources,
                    const Logger& warn, FileSet& files) {
  if (has_python_name(name)) {
    throw Error(sformat("--tool {} would come without its library", name),
                "Python is packed by itself if a test's command or #! line names it; choose which "
                "with --python");
  }
  const auto path = find_program(name, Environment::inherited());
  if (!path) {
    throw Error(sformat("--tool {} was not found", shell_quote(name)),
                "give a name on PATH, or the path of a program");
  }
  if (!sources.elf_files->is_for_here() && !sources.elf_files->sysroot().holds(real_path(*path))) {
    throw Error(
        sformat("--tool {} is this machine's program, and the bundle is for another CPU or root",
                name),
        "give the path of that program inside --sysroot");
  }
  if (add_if_compiler(*path, options, sources, files)) return;
  const BundlePath entry = add_program(*path, sources, files);
  add_link_to(entry, BundlePath(layout::tools_on_path) / name_of(name), files);
  add_modules(*path, entry, sources, files);
  if (const FileInfo* info = files.info_of(entry); info != nullptr && !info->interpreter.empty()) {
    warn(sformat("--tool {} is a script, and the programs that it starts do not come with it",
                 name));
  }
}

// The shells that commands and #! lines name, and the shell of system() and popen().
std::set<std::string> shells_named(const Sources& sources, const FileSet& files) {
  std::set<std::string> names;
  // Python's subprocess module may start it, and a packed compiler is started by a script.
  if (sources.python.is_embedded() || files.old_paths.contains(layout::system_alias))
    names.insert("/bin/sh");
  for (const TestSpec& test : sources.tests) {
    names.insert(test.program);
    names.insert(test.suite.setup.arguments.begin(), test.suite.setup.arguments.end());
    names.insert(test.suite.setup.wrapper.begin(), test.suite.setup.wrapper.end());
  }
  for (const auto& [entry, file] : files.info) {
    if (!file.interpreter.empty() && !file.is_spare)
      names.insert(interpreter_name(file.interpreter));
    if (file.elf != nullptr && file.elf->starts_shell && layout::is_the_users(entry))
      names.insert("/bin/sh");
  }
  std::erase_if(names, [](const auto& name) {
    return !has_shell_name(name) || (contains(name, "/") && !name.starts_with('/'));
  });
  return names;
}

// Returns the symbolizer that the sanitizers in `elf` would start, if they are clang's. GCC's have
// one built in.
std::optional<std::string> symbolizer_of(const ElfFile& elf) {
  const bool has_runtime =
      std::ranges::any_of(
          elf.needed, [](const auto& name) { return matches_glob("libclang_rt.*san*", name); }) ||
      (elf.first_text_held({"external_symbolizer_path"}) &&
       !elf.first_text_held({"/libsanitizer/"}));
  if (!has_runtime) return std::nullopt;
  // Debian's runtime has the path of its own version.
  Strings names{Environment::inherited().get("ASAN_SYMBOLIZER_PATH").value_or("")};
  elf.for_each_constant([&](std::string_view text) {
    const auto at = text.find("/usr/bin/llvm-symbolizer");
    if (at != std::string_view::npos) names.emplace_back(text.substr(at, text.find('\0', at) - at));
  });
  names.emplace_back("llvm-symbolizer");
  for (const auto& name : names) {
    if (auto path = find_program(name, Environment::inherited())) return path;
  }
  return std::nullopt;
}

void add_symbolizer(const Sources& sources, FileSet& files) {
  for (const auto& [entry, file] : files.info) {
    const auto path = file.kind == EntryKind::program && layout::is_the_users(entry)
                          ? symbolizer_of(*file.elf)
                          : std::nullopt;
    if (path) {
      return add_link_to(add_program(real_path(*path), sources, files),
                         BundlePath(layout::symbolizer), files);
    }
  }
}

}  // namespace

void add_tools(const Options& options, const Sources& sources, const Diagnostics& diagnostics,
               FileSet& files) {
  for (const Tool& tool : sources.tools) add_tool(tool, *sources.elf_files, files);
  for (const auto& name : options.tools)
    add_named_tool(name, options, sources, diagnostics.warn, files);
  if (!sources.elf_files->is_for_here()) return;
  add_compiler_for_triton(options, sources, diagnostics.warn, files);
  add_toolkits_for_python(options, sources, files);
  // torch.compile has openssl hash the headers that it precompiles.
  if (sources.python.unpacked_compilers.contains("openssl") &&
      files.find(BundlePath(layout::tools_on_path) / "g++") != nullptr &&
      find_program("openssl", Environment::inherited()))
    add_named_tool("openssl", options, sources, diagnostics.warn, files);
  for (const auto& name : shells_named(sources, files)) {
    const auto path = find_program(name, Environment::inherited());
    if (path) add_program(*path, sources, files);
  }
  add_symbolizer(sources, files);
}

bool is_packed_shell(const std::string& entry) {
  return is_within(entry, layout::tools) && has_shell_name(entry);
}

}  // namespace kpack
