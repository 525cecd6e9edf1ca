#include <unistd.h>

#include <nlohmann/json.hpp>

#include "base/path.hpp"
#include "bundle/layout.hpp"
#include "gpu/known_libraries.hpp"
#include "sources/pytest/survey.hpp"

namespace kpack {
namespace {

using nlohmann::json;

class FileAdder {
 public:
  explicit FileAdder(Discovery& discovery) : found_(discovery.found), options_(discovery.options) {}

  // `role` is the name of a Role of protocol.py.
  void add(const BundlePath& entry, const std::string& source, const std::string& role) {
    const bool may_be_binary = has_library_name(source) || access(source.c_str(), X_OK) == 0;
    FileInfo file =
        may_be_binary ? examine_file(real_path(source), false, *found_.elf_files) : FileInfo{};
    if (file.elf == nullptr)
      return files_.add_file(entry, source, EntryKind::data, {Reason::python});
    if (file.kind == EntryKind::library && is_left_to_host(file.elf->soname, name_of(entry)))
      return;

    BundlePath place = entry;
    if (layout::is_per_run(entry)) {
      files_.add_file(entry, source, file.kind, {Reason::python});
    } else {
      place = files_.add_system_file(source, file.kind, {Reason::python});
      if (place != entry)
        files_.add_link(entry, relative_path(place, parent_of(entry)), {Reason::python});
      if (file.kind == EntryKind::program) place = BundlePath(layout::system + file.elf->path);
    }
    // A package may hold a program that cannot start in place either.
    file.is_bystander = file.kind == EntryKind::program && !layout::is_interpreter(entry);
    file.is_spare = role == "spare" || file.is_bystander;
    file.is_own = role == "own";
    file.folder = real_path(parent_of(source));
    files_.info[place] = std::move(file);
  }

 private:
  [[nodiscard]] bool is_left_to_host(const std::string& soname, const std::string& name) const {
    return is_driver_library(soname) || matches_any(host_libraries_, name) ||
           (options_.flavour == "lean" && toolkit_library(soname) != nullptr);
  }

  Sources& found_;
  const Options& options_;
  FileSet& files_ = found_.python_files;
  const Strings host_libraries_ = host_library_globs(options_);
};

// An environment's bytecode can take hundreds of megabytes, so it is read only as it is written.
// Each file is the answer's header, and then a part of an installed .pyc or of the survey's file.
void add_bytecode(const json& answer, const std::shared_ptr<ScratchFolder>& scratch,
                  FileSet& files) {
  struct Keeper {
    std::string header;
    std::shared_ptr<ScratchFolder> scratch;
  };
  const auto keeper = std::make_shared<Keeper>(Keeper{"", scratch});
  for (const json& byte : answer.at("bytecode_header")) keeper->header += byte.get<char>();
  for (const json& row : answer.at("bytecode")) {
    const std::string entry = layout::system + row.at(0).get<std::string>();
    const std::string path = row.at(1).is_null() ? row.at(0) : row.at(1);
    const auto status = status_of(path);
    if (!status) continue;
    const std::uint64_t size = keeper->header.size() + row.at(3).get<std::uint64_t>();
    files.add({{entry, EntryKind::data, Reason::python, 0644, {}, {}, size},
               {path, *status, row.at(2), keeper->header, keeper}});
  }
}

void add_generated(const json& answer, const std::string& path, Sources& found) {
  const auto generated = std::make_shared<const MappedFile>(Fd::open(path));
  for (const auto& file : answer.at("generated").items()) {
    const std::string& entry = file.key();
    const auto bytes = generated->bytes().substr(file.value().at(0), file.value().at(1));
    const bool is_script = layout::is_python_program(entry);
    found.python_files.add_generated(BundlePath(entry), {.bytes = bytes, .owner = generated},
                                     is_script ? 0755 : 0644);
    if (is_script) found.python.scripts.push_back(entry);
  }
}

}  // namespace

void add_surveyed_files(const json& answer, const std::shared_ptr<ScratchFolder>& scratch,
                        Discovery& discovery) {
  FileSet& files = discovery.found.python_files;
  FileAdder adder(discovery);
  for (const auto& role : answer.at("shared").items()) {
    for (const json& path : role.value())
      adder.add(BundlePath(layout::system + path.get<std::string>()), path, role.key());
  }
  for (const auto& file : answer.at("files").items())
    adder.add(BundlePath(file.key()), file.value(), "imported");
  add_bytecode(answer, scratch, files);
  add_generated(answer, join_path(scratch->path(), "generated"), discovery.found);
  for (const auto& link : answer.at("links").items()) {
    const std::string target = link.value();
    files.add_link(BundlePath(link.key()), relative_path(target, parent_of(link.key())),
                   {Reason::python});
  }
  for (const auto& name : answer.at("left_out").get<Strings>()) {
    const std::string entry = join_path(layout::left_out_modules, name);
    files.omissions[entry] = {entry, OmissionRule::python_module, Placeholder{true, 0755}};
  }
  answer.at("old_paths").get_to(files.old_paths);
  for (const json& row : answer.at("outsiders"))
    discovery.found.python_outsiders.push_back({row.at(0), row.at(1), row.at(2)});
  if (!discovery.found.python.is_embedded()) return;
  files.old_paths[layout::python_alias] = layout::python;
  // Python's realpath would follow these links to a path that is long, and is another on each host.
  for (const auto& link : answer.at("links").items()) {
    const std::string target = link.value();
    if (is_within(target, layout::system))
      files.old_paths[join_path(layout::python_alias, layout::inner_path(link.key()))] = target;
  }
}

}  // namespace kpack
