#include "commands/kept_files.hpp"

#include <algorithm>
#include <cstring>

#include "base/files.hpp"
#include "base/format.hpp"
#include "base/sparse.hpp"
#include "base/wire.hpp"
#include "bundle/layout.hpp"
#include "report/terminal.hpp"

namespace kpack {
namespace {

constexpr const char* files_folder = "files";  // In the folder of --output-dir.
constexpr const char* logs_folder = "logs";

std::optional<std::string> chosen_folder(const LauncherOptions& options) {
  if (!options.output_folder) return std::nullopt;
  return join_path(*options.output_folder, files_folder);
}

}  // namespace

TreeCopier::TreeCopier(const Bundle& bundle, const Unpacked& unpacked,
                       const LauncherOptions& options)
    : bundle_(bundle),
      unpacked_(unpacked),
      folder_(kept_folders_of(unpacked.workspace->cache()), chosen_folder(options),
              unpacked.keep_limits) {
  if (options.output_folder && Environment::inherited().get(wire::private_output_variable))
    private_output_ = real_path(*options.output_folder);
}

WrittenFiles& TreeCopier::written() {
  if (written_) return *written_;
  const Workspace& workspace = *unpacked_.workspace;
  Strings tops{layout::root,  layout::kernels, layout::above,
               layout::tools, layout::python,  name_of(workspace.output_folder())};
  Strings skipped;
  if (!private_output_.empty()) {
    tops.push_back(private_output_);
    skipped = {join_path(private_output_, files_folder), join_path(private_output_, logs_folder)};
  }
  return written_.emplace(workspace.run_folder(), tops, skipped, bundle_.index(),
                          unpacked_.ready_at);
}

std::optional<std::string> TreeCopier::keep(const WrittenFile& file, KeptFolder::Shelf& shelf,
                                            const KeptFolder::Pause& pause) {
  std::string name = file.entry;
  if (is_within(name, layout::root)) name = layout::inner_path(name);
  if (is_in_output_dir(file)) name = join_path("output", relative_path(name, private_output_));
  if (file.error_number != 0) {
    folder_.note_loss(name + "/", sformat("since listing failed: {}", strerror(file.error_number)));
    return std::nullopt;
  }
  const std::string path = written().path_of(file.entry);
  const auto status = link_status_of(path);
  if (!status || !is_same_version(*status, file.status)) return std::nullopt;
  return copy_once(path, *status, name, shelf, pause);
}

std::optional<std::string> TreeCopier::attach(const std::string& path, const FileStatus& status,
                                              KeptFolder::Shelf& shelf,
                                              const KeptFolder::Pause& pause) {
  return copy_once(path, status, name_of(path), shelf, pause);
}

std::optional<std::string> TreeCopier::copy_once(const std::string& path, const FileStatus& status,
                                                 const std::string& name, KeptFolder::Shelf& shelf,
                                                 const KeptFolder::Pause& pause) {
  Copy& copy = copies_[path];
  if (is_same_version(copy.of, status)) return copy.path;
  copy = {status, std::nullopt};
  if (S_ISREG(status.st_mode)) {
    copy.path = folder_.add(path, shelf, name, pause);
  } else {
    folder_.note_loss(name, "since only regular files are kept");
  }
  return copy.path;
}

void keep_files_of_program(const Bundle& bundle, const Unpacked& unpacked,
                           const LauncherOptions& options) {
  TreeCopier copier(bundle, unpacked, options);
  std::vector<WrittenFile> files = copier.written().look();
  std::ranges::stable_sort(files, {}, [](const auto& file) { return room_for_copy(file.status); });
  KeptFolder::Shelf shelf{options.exec_command.empty() ? options.debugged_test
                                                       : name_of(options.exec_command.front())};
  for (const WrittenFile& file : files) copier.keep(file, shelf, [] { return true; });
  KeptFolder& folder = copier.folder();
  for (const auto& warning : folder.close()) print_warning(warning);
  if (folder.count() == 0) return;
  print_note(sformat("kept {} ({}) in {}", count_of(folder.count(), "file"),
                     human_size(folder.bytes()), shelf.path));
}

}  // namespace kpack
