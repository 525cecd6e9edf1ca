#include "files/python_files.hpp"

#include "base/files.hpp"
#include "base/format.hpp"
#include "bundle/layout.hpp"
#include "files/secrets.hpp"
#include "files/walker.hpp"
#include "model/git.hpp"

namespace kpack {
namespace {

// A pattern may match the file, or a folder between the file and its package.
bool is_excluded(const PythonOutsider& file, const Options& options,
                 std::set<std::string>& used_excludes) {
  Strings spellings;
  std::string path = file.path;
  do {
    spellings.insert(spellings.end(), {name_of(path), path, shown_path(path)});
    path = parent_of(path);
  } while (!file.package.empty() && path.size() > file.package.size());
  return any_excludes(options.excludes, spellings, used_excludes);
}

bool is_untracked_credential(const std::string& path) {
  return is_credential(path, name_of(path).starts_with('.')) &&
         !names_tracked_by_git(parent_of(real_path(path))).contains(name_of(path));
}

// The tests find what --data has packed from the place of `file`, and otherwise a placeholder.
// Returns true for a placeholder.
bool stand_in_for(const PythonOutsider& file, OmissionRule rule, const PathMap& known,
                  FileSet& files) {
  const std::string seen_at = join_path(layout::python_alias, file.seen_at);
  for (const auto& spelling : {file.path, try_real_path(file.path).value_or(file.path)}) {
    const std::string entry = known.entry_for(spelling);
    if (entry.empty() || files.find(entry) == nullptr) continue;
    files.old_paths[seen_at] = entry;
    return false;
  }
  const std::string place = layout::above + seen_at;
  files.omissions[place] = {place, rule, placeholder_for(file.path, rule)};
  return true;
}

// Returns the entries of the outsiders that must not come.
std::set<std::string> judge_outsiders(const Options& options, const Sources& sources,
                                      const Logger& warn, std::set<std::string>& used_excludes,
                                      FileSet& files) {
  const PathMap known = sources.known_paths();
  std::set<std::string> unwanted;
  for (const PythonOutsider& file : sources.python_outsiders) {
    const std::string entry = layout::system + file.path;
    const Item* item = sources.python_files.find(entry);
    if (!file.package.empty() && (item == nullptr || item->entry.kind != EntryKind::data)) continue;
    if (is_excluded(file, options, used_excludes)) {
      unwanted.insert(entry);
    } else if (file.package.empty()) {
      stand_in_for(file, OmissionRule::not_imported, known, files);
    } else if (is_untracked_credential(file.path)) {
      unwanted.insert(entry);
      if (!stand_in_for(file, OmissionRule::credential, known, files)) continue;
      warn(sformat("{} is left out, as it seems to be a credential; if it is none, add it to git",
                   shown_path(file.path)));
    }
  }
  return unwanted;
}

// Bytecode holds all that its source does, so FOLDER/__pycache__/NAME.TAG.pyc comes only with
// FOLDER/NAME.py.
bool is_orphan(const std::string& entry, const std::set<std::string>& unwanted,
               const FileSet& files) {
  if (!entry.ends_with(".pyc") || name_of(parent_of(entry)) != "__pycache__") return false;
  const std::string name = name_of(entry);
  const std::string stem = name.substr(0, name.rfind('.', name.size() - sizeof(".pyc")));
  const std::string source = join_path(parent_of(parent_of(entry)), stem + ".py");
  return is_within(entry, layout::root) ? files.find(source) == nullptr : unwanted.contains(source);
}

}  // namespace

void add_python_files(const Options& options, const Sources& sources, const Logger& warn,
                      std::set<std::string>& used_excludes, FileSet& files) {
  const FileSet& python = sources.python_files;
  const auto unwanted = judge_outsiders(options, sources, warn, used_excludes, files);
  for (const auto& [entry, item] : python.items()) {
    if (item.entry.kind == EntryKind::folder || unwanted.contains(entry)) continue;
    if (!is_orphan(entry, unwanted, files)) files.add(item);
  }
  files.info.insert(python.info.begin(), python.info.end());
  files.omissions.insert(python.omissions.begin(), python.omissions.end());
  files.old_paths.insert(python.old_paths.begin(), python.old_paths.end());
}

}  // namespace kpack
