// The compiler is asked where its parts are, and those are mirrored below system/. GCC and Clang
// find their own parts from where they lie. The rest they find through --sysroot, which a script on
// the tests' PATH adds:
//
//     tools/on-path/cc -> tools/compilers/usr/bin/gcc, a script that starts system/usr/bin/gcc
//
// What the compiler builds is thus linked with the packed glibc, on which it will run.
#include "files/compilers.hpp"

#include <algorithm>

#include "base/error.hpp"
#include "base/files.hpp"
#include "base/format.hpp"
#include "bundle/layout.hpp"
#include "files/mirror.hpp"
#include "files/walker.hpp"
#include "files/wrappers.hpp"
#include "process/spawn.hpp"

namespace kpack {
namespace {

constexpr const char* scripts_folder = "tools/compilers";
constexpr double seconds_to_answer = 60;

// In /usr/include, these folders are the C library's and the kernel's. The others belong to other
// libraries, and may hold hundreds of megabytes.
const Strings& system_header_folders() {
  static const Strings names = words("arpa asm asm-generic bits gnu linux net* protocols rpc* sys");
  return names;
}

bool is_shared_header_folder(const std::string& folder) {
  return matches_any({"*/usr/include", "*/usr/local/include", "*/usr/include/*-linux-gnu"},
                     folder) &&
         !contains(folder, "/c++/");
}

const DryRun& dry_run() {
  static const DryRun of_gcc_and_clang{words("-### -save-temps -x c /dev/null"),
                                       {"COLLECT_GCC=", "InstalledDir: "},
                                       {"clang", "clang++"}};
  return of_gcc_and_clang;
}

class Compiler {
 public:
  Compiler(std::string driver, const Sources& sources, FileSet& files)
      : driver_(std::move(driver)),
        sources_(sources),
        files_(files),
        mirror_(*sources.elf_files, Mirror::Libraries::for_linking, files) {}

  // Returns the entry of the script that starts the packed compiler.
  BundlePath pack(const Options& options) {
    const std::string about = ask({"-v"});
    is_clang_ = contains(about, "clang version");
    if (!is_clang_ && !contains(about, "gcc version")) {
      throw Error(sformat("{} is neither GCC nor Clang, so its parts cannot be found", driver_),
                  "name one of those compilers");
    }
    mirror_.add(driver_);
    add_programs();
    add_headers(options);
    add_libraries();
    return add_script();
  }

 private:
  // Returns what the compiler prints, or "" if it fails.
  [[nodiscard]] std::string ask(Strings arguments) const {
    arguments.insert(arguments.begin(), driver_);
    Environment environment;
    environment.set("PATH", Environment::inherited().get("PATH").value_or(""));
    environment.set("TMPDIR", scratch_.path());
    const auto [ending, output] =
        run_captured({arguments, environment, scratch_.path()}, seconds_to_answer);
    return ending.exited_with(0) ? std::string(trim(output)) : "";
  }

  // The folder in which the compiler is told to look for the assembler and the linker.
  [[nodiscard]] std::string own_folder() const { return "/kpack/compilers" + driver_; }

  void add_programs() {
    for (const std::string name : {"cc1", "cc1plus", "collect2", "lto-wrapper", "as", "ld"}) {
      const auto path = find_program(ask({"-print-prog-name=" + name}), Environment::inherited());
      if (!path) continue;
      mirror_.add(*path);
      mirror_.add_matches(parent_of(*path), {"liblto_plugin.so"});
      if (name != "as" && name != "ld") continue;
      files_.add_link(BundlePath(layout::system + own_folder()) / name,
                      relative_path(real_path(*path), own_folder()), {Reason::tool});
    }
  }

  // The folders that -v lists, each on a line that starts with a space.
  [[nodiscard]] Strings header_folders(const char* language) const {
    const std::string output = ask({"-v", "-E", "-x", language, "/dev/null"});
    const std::size_t start = std::min(output.find("#include <...>"), output.size());
    Strings folders;
    for (const auto& line :
         split(output.substr(start, output.find("End of search") - start), "\n")) {
      if (line.starts_with(" /")) folders.push_back(line.substr(1));
    }
    return folders;
  }

  void add_headers(const Options& options) {
    for (const char* language : {"c", "c++"}) {
      for (const auto& folder : header_folders(language)) {
        const std::string real = files_.add_system_way(folder, {Reason::tool});
        if (!is_shared_header_folder(real)) {
          mirror_.add(real);
        } else if (!contains(shared_folders_, real)) {
          shared_folders_.push_back(real);
          mirror_.add_matches(real, {"*.h"});
          mirror_.add_matches(real, system_header_folders());
        }
      }
    }
    for (const auto& folder : shared_folders_) leave_out_other_headers(folder, options);
  }

  // The compiler also searches the old `folder`, where a test finds what --data has packed, the
  // target's own headers, or else a placeholder.
  void leave_out_other_headers(const std::string& folder, const Options& options) {
    const PathMap known = sources_.known_paths();
    for (const auto& path : paths_matching(folder, "*")) {
      const auto is_excluded = [&](const auto& pattern) { return excludes(pattern, {path}); };
      if (!is_folder(path) || files_.find(layout::system + real_path(path)) != nullptr ||
          !known.entry_for(path).empty() || std::ranges::any_of(options.excludes, is_excluded))
        continue;
      const std::string entry = layout::above + path;
      files_.omissions[entry] = {entry, OmissionRule::outside, Placeholder{true, 0755}};
    }
  }

  void add_libraries() {
    Fd::open(join_path(scratch_.path(), "empty.c"), O_WRONLY | O_CREAT)
        .write("int main(void) { return 0; }\n");
    // The linker names each file that it reads. Not every compiler has the optional libraries.
    for (const char* optional : {"-lutil", "-fopenmp", "-latomic", "-lquadmath", "-lstdc++fs"}) {
      const std::string traced =
          ask({"-w", "empty.c", "-Wl,--trace", optional, "-pthread", "-lm", "-ldl", "-lrt"});
      for (const auto& line : split(traced, "\n")) {
        if (line.starts_with('/')) mirror_.add(line);
      }
    }
    // Other kinds of output need other start files.
    for (const char* name : {"crti.o", "libgcc.a"}) {
      const std::string folder = parent_of(ask({sformat("-print-file-name={}", name)}));
      if (!folder.starts_with('/')) continue;
      library_folders_.push_back(files_.add_system_way(folder, {Reason::tool}));
      mirror_.add_matches(library_folders_.back(), {"*crt*.o", "*.spec", "libgcc*.a"});
    }
  }

  // A program that a test builds must start the packed ld.so, and find the packed libraries.
  std::string flags_for_programs() {
    const std::string loader = own_cpu.loader;
    mirror_.add(loader);
    const std::string libraries = parent_of(real_path(loader));
    if (is_clang_) {
      return sformat(R"(--dyld-prefix="$system" -Wl,--disable-new-dtags,-rpath,"$system"{})",
                     shell_quote(libraries));
    }
    if (!sysroot().empty()) return {};
    const std::string specs = own_folder() + "/specs.txt";  // In a spec, %R is the sysroot.
    files_.add_text(
        BundlePath(layout::system + specs),
        sformat("*link:\n+ %{{!shared:%{{!static*:--dynamic-linker=%R{} --disable-new-dtags "
                "-rpath=%R{}}}}}\n",
                loader, libraries),
        {Reason::tool});
    return R"(-specs="$system")" + shell_quote(specs);
  }

  // A compiler such as conda's has a root of its own, whose glibc is older than any host's.
  [[nodiscard]] std::string sysroot() const {
    const std::string folder = is_clang_ ? "" : ask({"-print-sysroot"});
    return folder.starts_with('/') && real_path(folder) != "/" ? real_path(folder) : "";
  }

  BundlePath add_script() {
    const auto in_system = [](const std::string& path) {
      return R"("$system")" + (path.empty() ? "" : shell_quote(path));
    };
    Strings flags{"--sysroot=" + in_system(sysroot()), "-B" + in_system(own_folder() + "/"),
                  flags_for_programs()};
    // Triton adds the driver's folder, in which the linker would find the host's libc first.
    for (const auto& folder : library_folders_) flags.push_back("-L" + in_system(folder));
    for (const auto& folder : shared_folders_) flags.push_back("-idirafter " + shell_quote(folder));
    if (is_clang_) flags.emplace_back("-Qunused-arguments");
    // A flag for the linker counts as an input, with which a mere -v would try to link.
    BundlePath entry(scripts_folder + driver_);
    files_.add_text(
        entry,
        sformat("#!/bin/sh\nsystem=$(cd -P {} && pwd -P)\n"
                "[ \"$*\" != -v ] || exec {} -v\nexec {} {} \"$@\"\n",
                layout::system_alias, in_system(driver_), in_system(driver_), join(flags, " ")),
        {Reason::tool}, 0755);
    return entry;
  }

  const std::string driver_;
  const Sources& sources_;
  FileSet& files_;
  Mirror mirror_;
  ScratchFolder scratch_;
  bool is_clang_ = false;
  Strings shared_folders_;
  Strings library_folders_;
};

}  // namespace

bool has_compiler_name(const std::string& path) {
  static const Strings names = words(
      "cc c++ gcc g++ clang clang++ *-cc *-c++ *-gcc *-g++ *gcc-[0-9]* *g++-[0-9]* clang-[0-9]*");
  return matches_any(names, name_of(path));
}

void add_compiler(const std::string& path, const Options& options, const Sources& sources,
                  FileSet& files) {
  const auto link_of = [](const auto& each) {
    return BundlePath(layout::tools_on_path) / name_of(each);
  };
  if (files.find(link_of(path)) != nullptr) return;
  const std::string driver = normal_path(real_compiler(path, dry_run(), *sources.elf_files));
  const BundlePath script = Compiler(driver, sources, files).pack(options);
  files.old_paths[layout::system_alias] = layout::system;

  // Clang tells C from C++ by the name that it is started with.
  const bool is_for_cpp = contains(name_of(driver), "++");
  Strings spellings{path, driver};
  // setuptools starts the compiler that built Python, by a name such as x86_64-linux-gnu-gcc.
  const std::string gcc = is_for_cpp ? "g++" : "gcc";
  for (const auto& name :
       Strings{is_for_cpp ? "c++" : "cc", gcc, sformat("{}-{}", own_cpu.triplet, gcc)}) {
    const auto other = find_program(name, Environment::inherited());
    const auto real = other ? try_real_compiler(*other, dry_run(), *sources.elf_files) : other;
    if (real && real_path(*real) == real_path(driver)) spellings.push_back(*other);
  }
  for (const auto& spelling : spellings) {
    files.old_paths[normal_path(spelling)] = script;
    if (files.find(link_of(spelling)) != nullptr) continue;
    files.add_link(link_of(spelling), relative_path(script, layout::tools_on_path), {Reason::tool});
  }
  std::string name = name_of(driver);
  for (const auto& [cpp, c] : {std::pair{"clang++", "clang"}, {"g++", "gcc"}, {"c++", "cc"}})
    name = replace_all(name, cpp, c);
  if (const std::string for_c = join_path(parent_of(driver), name); is_file(for_c))
    add_compiler(for_c, options, sources, files);
}

}  // namespace kpack
