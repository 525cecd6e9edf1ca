#include "prepare/old_paths.hpp"

#include <unistd.h>

#include <algorithm>
#include <cstring>
#include <memory>

#include "base/bytes.hpp"
#include "base/files.hpp"
#include "base/format.hpp"
#include "base/gpu_marks.hpp"
#include "base/lists.hpp"
#include "base/path.hpp"
#include "bundle/layout.hpp"
#include "loader/run_table.hpp"
#include "prepare/placeholders.hpp"

namespace kpack {
namespace {

// This leaves 30 of a Unix socket's 107 bytes for a path below KPACK_ROOT.
constexpr std::size_t longest_plain_path = 72;

std::string old_path_above(const std::string& entry) {
  return "/" + layout::inner_path(entry);
}

// Returns the highest folder on the way to `path` that this user cannot enter here, or else "".
std::string highest_missing(const std::string& path) {
  std::string missing;
  for (std::string at = parent_of(path); at.size() > 1 && access(at.c_str(), X_OK) != 0;
       at = parent_of(at))
    missing = at;
  return missing;
}

Strings absolute_paths_in(const Strings& texts) {
  Strings paths;
  for (const auto& text : texts) {
    for (const auto& part : split(text, "=:")) {
      if (part.starts_with('/')) paths.push_back(normal_path(part));
    }
  }
  return paths;
}

// The paths of the host's own tools and libraries, which may lie in a left-out folder such as
// .venv.
Strings paths_of_the_host(const Host& host, const LauncherOptions& options) {
  Strings texts = Environment::inherited().entries();
  std::erase_if(texts, [](const auto& text) {
    return !matches_any({"PATH=*", "LD_*", "TMPDIR=*", "HOME=*", "XDG_*", "VIRTUAL_ENV=*",
                         "CONDA_PREFIX=*", "PYTHON*"},
                        text);
  });
  for (const Strings* more : {&options.wrapper, &host.toolkit_folders})
    texts.insert(texts.end(), more->begin(), more->end());
  texts.push_back(parent_of(parent_of(host.python.path)));
  return absolute_paths_in(texts);
}

// The paths in all the caller's variables, and in the arguments for the tests.
Strings paths_of_the_caller(const LauncherOptions& options) {
  Strings texts = Environment::inherited().entries();
  std::erase_if(texts, [](const auto& text) {
    return matches_any({"PWD=*", "OLDPWD=*", "_=*"}, text);
  });
  for (const Strings* more :
       {&options.exec_command, &options.policy.arguments, &options.policy.forwarded_flags})
    texts.insert(texts.end(), more->begin(), more->end());
  return absolute_paths_in(texts);
}

// A compiler's library or an MPI may hold device code, and yet be of use without a GPU.
std::vector<loader::FileId> files_with_device_code(const Manifest& manifest,
                                                   const Workspace& workspace) {
  std::vector<loader::FileId> files;
  for (const auto& [entry, code] : manifest.gpu.code) {
    const ToolkitLibrary* library = toolkit_library(name_of(entry));
    if ((library != nullptr && !library->needs_gpu) || !site_family(name_of(entry)).empty())
      continue;
    if (const auto status = status_of(workspace.path_of(entry)))
      files.push_back({status->st_dev, status->st_ino});
  }
  return files;
}

Diagnostic explain_library(const std::string& path) {
  return {sformat("opened {}, which was left out because no packed file holds its name", path),
          sformat("pack it with --lib {}, or leave it to the target with --host-lib {}",
                  shell_quote(path), shell_quote(name_of(path)))};
}

// `entry` is the placeholder of a distribution, followed by the module's name.
Diagnostic explain_module(const std::string& entry) {
  return {sformat("imported {}, which was left out because it is {}", name_of(entry),
                  text_of(OmissionRule::python_module).what),
          sformat("pack it with --python-package {0}, or accept its absence with --exclude {0}",
                  name_of(parent_of(entry)))};
}

Diagnostic explain_start(const std::string& path_and_number) {
  const std::size_t colon = path_and_number.rfind(':');
  const auto number = static_cast<int>(whole_number(path_and_number.substr(colon + 1)).value_or(0));
  return {
      sformat("could not start {}: {}", path_and_number.substr(0, colon), std::strerror(number)),
      "if this host lacks that program or its interpreter, install it or pack it with --tool"};
}

}  // namespace

OldPaths::OldPaths(const Manifest& manifest, const Workspace& workspace, const Host& host,
                   const LauncherOptions& options, std::vector<Omission> omissions)
    : workspace_(workspace),
      paths_(manifest.paths),
      omissions_(std::move(omissions)),
      folder_(Fd::open(workspace.run_folder(), O_PATH)),
      alias_(sformat("/proc/{}/fd/{}", read_link("/proc/self").value_or("self"), folder_.get())) {
  const std::string& real = workspace.run_folder();
  const bool is_plain = shell_quote(real) == real &&
                        real.find_first_of(":,%@") == std::string::npos &&
                        real.size() <= longest_plain_path;
  plain_path_ = is_plain ? real : alias_;

  for (const auto& [path, entry] : manifest.paths.entries)
    mappings_[path] = workspace.path_of(entry);
  if (const std::string& project = manifest.paths.project; !project.empty())
    mappings_[project] = workspace.path_of(layout::above + project);
  for (const Omission& omission : omissions_) {
    if (!is_within(omission.path, layout::above)) continue;
    // What lies outside the project may be there on the target too, as a shared data set is.
    const std::string path = old_path_above(omission.path);
    const bool is_program = omission.rule == OmissionRule::program;
    const bool may_be_here = is_program || omission.rule == OmissionRule::outside;
    if (!may_be_here || !status_of(path)) mappings_[path] = workspace.path_of(omission.path);
    if (is_program) put_on_path(path);
  }
  map_programs_across_usr(manifest);
  mappings_.emplace(workspace.cache().path, workspace.cache().path);
  if (options.output_folder)
    mappings_.emplace(real_path(*options.output_folder), real_path(*options.output_folder));
  leave_to_the_host(paths_of_the_host(host, options), Placeholders::yield);
  leave_to_the_host(paths_of_the_caller(options), Placeholders::stand);
  add_folders_above();
  callers_paths_ = {manifest, workspace, options, to_old(), to_new()};
  for (const auto& [path, callers] : callers_paths_.mappings()) mappings_[path] = callers;
  write_table(manifest, host, options);
}

std::vector<Entry> OldPaths::extras_for(const Manifest& manifest,
                                        const std::vector<Omission>& omissions) {
  std::vector<Entry> extras;
  const auto add_folder = [&](const std::string& path) {
    extras.push_back({.path = path, .kind = EntryKind::folder, .mode = 0777});
  };
  for (const auto& [name, target] : {std::pair(loader::redirector_name, layout::redirector),
                                     std::pair(loader::starter_name, layout::starter)}) {
    extras.push_back(
        {.path = name, .kind = EntryKind::link, .reason = Reason::tool, .target = target});
  }
  add_folder(kpack::misses_folder);
  add_folder(kpack::gpu_marks_folder);
  const std::string& project = manifest.paths.project;
  if (!project.empty()) add_folder(layout::above + project);
  // add_folders_above() needs these on every host, so a spare tree may as well keep them.
  for (const auto& [path, entry] : manifest.paths.entries) {
    if (layout::is_the_users(entry) && manifest.paths.entry_for(parent_of(path)).empty() &&
        (project.empty() || !is_within(path, project)))
      add_folder(normal_path(layout::above + (entry == layout::root ? path : parent_of(path))));
  }
  append(extras, placeholders_for(omissions));
  return extras;
}

// Returns "" if no mapping covers `old_path`.
std::string OldPaths::new_path_of(const std::string& old_path) const {
  for (std::string start = old_path; start.size() > 1; start = parent_of(start)) {
    const auto found = mappings_.find(start);
    if (found != mappings_.end()) return found->second + old_path.substr(start.size());
  }
  return {};
}

// Where /bin is a folder of its own, the build machine's /usr/bin/grep is /bin/grep.
void OldPaths::map_programs_across_usr(const Manifest& manifest) {
  for (const Omission& omission : manifest.omissions) {
    if (omission.rule != OmissionRule::program) continue;
    const std::string path = old_path_above(omission.path);
    const std::string other = path.starts_with("/usr/") ? path.substr(4) : "/usr" + path;
    if (!status_of(path) && status_of(other)) mappings_[path] = other;
  }
}

// A search of PATH found `program` in place. If the caller's PATH lacks its folder, the program
// answers in the last folder that PATH does have, so that the variable need not change.
void OldPaths::put_on_path(const std::string& program) {
  const Strings folders = absolute_paths_in({Environment::inherited().get("PATH").value_or("")});
  if (folders.empty() || contains(folders, parent_of(program))) return;
  const std::string moved = new_path_of(program);
  mappings_.emplace(join_path(folders.back(), name_of(program)), moved.empty() ? program : moved);
}

// A bundle may run where it was packed, with TMPDIR or an output file inside the project. So each
// of `paths` stays the host's, unless the run's tree has something there.
void OldPaths::leave_to_the_host(const Strings& paths, Placeholders placeholders) {
  const std::string above = workspace_.path_of(layout::above);
  for (const auto& path : paths) {
    const std::string moved = new_path_of(path);
    if (moved.empty()) continue;
    const auto status = link_status_of(moved);
    const bool is_not_packed = !status || (status->st_mode & S_ISVTX) != 0 ||
                               (is_within(moved, above) && path != paths_.project);
    if ((placeholders == Placeholders::yield ? is_not_packed : !status) &&
        is_folder(parent_of(path)))
      mappings_[path] = path;
  }
}

// `mkdir -p` and `cd ..` pass through the folders above a packed path, so those must exist too.
void OldPaths::add_folders_above() {
  const std::string above = workspace_.path_of(layout::above);
  for (const auto& [path, moved] : decltype(mappings_)(mappings_)) {
    const std::string outer = new_path_of(parent_of(path));
    if (moved == path || (!outer.empty() && !is_within(outer, above))) continue;
    const std::string missing = highest_missing(path);
    if (!missing.empty()) mappings_[missing] = above + missing;
    if (missing.empty() && !layout::is_the_users(relative_path(moved, workspace_.run_folder())))
      continue;
    make_folders(parent_of(above + path));
    // This only puts the name into listings. A path through it is redirected.
    if (!link_status_of(above + path))
      is_folder(moved) ? make_folder(above + path) : make_link(moved, above + path);
  }
}

void OldPaths::write_table(const Manifest& manifest, const Host& host,
                           const LauncherOptions& options) const {
  const auto head = std::make_unique<loader::TableHead>();
  head->runner = getpid();
  head->mapping_count = static_cast<std::uint32_t>(mappings_.size());
  const std::vector<loader::FileId> device_code = files_with_device_code(manifest, workspace_);
  head->device_code_count = static_cast<std::uint32_t>(device_code.size());
  head->host_has_glibc = !host.glibc_version.empty();
  head->runner_polls = !options.is_attached();
  head->is_unwatched = Environment::inherited().get("KPACK_UNWATCHED").value_or("0") != "0";
  const auto flag = [&](const std::string& name, loader::NameFlag value) {
    head->name_flags.at(loader::slot_of_name(name)) |= value;
  };
  for (const auto& [entry, rule, placeholder] : omissions_)
    flag(name_of(entry), placeholder->is_folder ? loader::left_out_folder : loader::left_out_file);
  flag(environment_marker, loader::left_out_file);
  std::string texts;
  for (const auto& folder : {workspace_.run_folder(), alias_, plain_path_})
    append_text(texts, folder);
  for (const auto& [path, moved] : mappings_) {
    for (const auto& name : split(path, "/")) flag(name, loader::in_old_path);
    append_text(texts, path);
    append_text(texts, moved);
  }
  for (const Vendor& vendor : vendors()) {
    for (const auto& start : vendor.driver.device_files) append_text(texts, start);
  }
  append_text(texts, "");
  Fd file =
      Fd::open(join_path(workspace_.run_folder(), loader::table_name), O_WRONLY | O_CREAT | O_EXCL);
  file.write(bytes_of(*head));
  file.write(
      {reinterpret_cast<const char*>(device_code.data()), std::span(device_code).size_bytes()});
  file.write(texts);
  file.close();
}

Relocator OldPaths::to_old() const {
  Relocator back;
  for (const auto& [path, moved] : mappings_) {
    const std::string entry = relative_path(moved, workspace_.run_folder());
    if (!layout::is_the_users(entry) || is_within(path, layout::python_alias)) continue;
    back.add(moved, path);
    back.add(join_path(alias_, entry), path);
  }
  return back;
}

Relocator OldPaths::to_new() const {
  Relocator forth;
  for (const auto& [path, moved] : mappings_) forth.add(path, moved);
  return forth;
}

std::string OldPaths::misses_folder() const {
  return join_path(workspace_.run_folder(), kpack::misses_folder);
}

std::string OldPaths::gpu_marks_folder() const {
  return join_path(workspace_.run_folder(), kpack::gpu_marks_folder);
}

Diagnostic OldPaths::explain(const Miss& miss) const {
  if (miss.kind == MissKind::library) return explain_library(miss.path);
  if (miss.kind == MissKind::not_started) return explain_start(miss.path);
  const std::string old_path = to_old().apply(miss.path);
  if (miss.kind == MissKind::unwatched) {
    return {
        sformat(
            "needs {}, in which the build machine's paths cannot work: kpack could not trace it by "
            "ptrace, as it must for a static, Go, musl or 32-bit program",
            old_path),
        "allow ptrace, or pack such a program with --tool; or, if it uses no path of the project, "
        "set KPACK_UNWATCHED=1"};
  }
  const std::string entry = relative_path(normal_path(miss.path), workspace_.run_folder());
  if (is_within(entry, layout::left_out_modules)) return explain_module(entry);
  const bool is_above = is_within(entry, layout::above);
  const auto shown = [&](const std::string& each) {
    return is_above ? paths_.origin_of(each) : layout::inner_path(each);
  };
  const char* verb = miss.kind == MissKind::started ? "started" : "opened";
  for (const auto& [path, rule, placeholder] : omissions_) {
    if (!is_within(entry, path)) continue;
    const std::string to_pack = is_above ? shown(path) : to_old().apply(workspace_.path_of(path));
    const bool ends_with_flag =
        text_of(rule).remedy.ends_with("--data") || text_of(rule).remedy.ends_with("--tool");
    return {sformat("{} {}, which was left out because {} is {}", verb, shown(entry),
                    path == entry ? "it" : shown(path), text_of(rule).what),
            sformat("{}{}, or accept its absence with --exclude {}", text_of(rule).remedy,
                    ends_with_flag ? " " + shell_quote(to_pack) : "", shell_quote(shown(path)))};
  }
  return {sformat("{} {}, which stands for something that was left out", verb, old_path),
          "see kpack why"};
}

}  // namespace kpack
