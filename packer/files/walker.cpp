#include "files/walker.hpp"

#include <unistd.h>

#include <algorithm>
#include <utility>

#include "base/error.hpp"
#include "base/files.hpp"
#include "base/format.hpp"
#include "base/path.hpp"
#include "bundle/layout.hpp"
#include "files/secrets.hpp"
#include "gpu/known_libraries.hpp"
#include "model/driver_files.hpp"
#include "model/git.hpp"
#include "options/options.hpp"

namespace kpack {
namespace {

using Content = FileFacts::Content;

// A link to one of these means the target's own.
bool is_of_the_kernel(std::string_view path) {
  return (is_within(path, "/dev") && !is_within(path, "/dev/shm")) || is_within(path, "/proc") ||
         is_within(path, "/sys");
}

// Whether a test names `path` or something within it. What lies in a root further down does not
// count, since that root is walked by itself: build/debug may be packed without the tree build/.
bool is_named(const std::string& path, const std::set<std::string>& named,
              const std::vector<Root>& roots) {
  for (auto below = named.lower_bound(path + "/"); below != named.end() && is_within(*below, path);
       ++below) {
    const auto holds_it = [&](const Root& root) {
      return is_within(root.location, path) && is_within(*below, root.location);
    };
    if (std::ranges::none_of(roots, holds_it)) return true;
  }
  return named.contains(path);
}

// Whether `path` lies in a --tests folder that is only a part of `root`.
bool is_among_tests(const std::string& path, const Root& root, const Options& options) {
  return std::ranges::any_of(options.tests, [&](const std::string& typed) {
    const std::string folder = try_real_path(typed).value_or(root.location);
    return !is_within(root.location, folder) && is_within(path, folder);
  });
}

constexpr std::size_t most_placeholders = 200;  // For one folder. Each costs every run some time.

// Whether all that is below `folder` fits into `room`, which is reduced by it.
bool fits(const std::string& folder, std::size_t& room) {
  if (access(folder.c_str(), R_OK | X_OK) != 0) return false;
  return std::ranges::all_of(try_list_folder(folder), [&](const std::string& name) {
    const std::string path = join_path(folder, name);
    return room-- > 0 && (!is_folder(path) || read_link(path) || fits(path, room));
  });
}

// Python imports such a file, or a folder of them, by a name that no reference shows.
bool is_module(const std::string& path) {
  return matches_any({"*.py", "*.so"}, path) || !paths_matching(path, "*.py").empty() ||
         !paths_matching(path, "*.so").empty();
}

// Fills in what the type `mode` and the name of `path` tell.
void note_kind(const std::string& path, mode_t mode, const Root& root, FileFacts& facts) {
  if (S_ISDIR(mode)) {
    facts.content = Content::folder;
    facts.tool_kind = tool_folder_kind(path);
    facts.is_bytecode = name_of(path) == "__pycache__";
  } else if (!S_ISREG(mode) && !S_ISLNK(mode)) {
    facts.content = Content::special;
  }
  if (name_of(path) == ".git")
    facts.tool_kind = OmissionRule::version_control;  // A submodule's is a file.
  if (root.is_state && root.is_state(path)) facts.tool_kind = OmissionRule::build_state;
}

}  // namespace

bool excludes(const std::string& pattern, const Strings& spellings) {
  const std::string glob = normal_path(pattern);
  return std::ranges::any_of(spellings, [&](const std::string& spelling) {
    // "**/name" means a name at any depth, the top included.
    return matches_glob(glob, glob.starts_with("**/") ? "/" + spelling : spelling);
  });
}

bool any_excludes(const Strings& patterns, const Strings& spellings, std::set<std::string>& used) {
  bool excluded = false;
  for (const auto& pattern : patterns) {
    if (!excludes(pattern, spellings)) continue;
    used.insert(pattern);
    excluded = true;
  }
  return excluded;
}

Walker::Walker(const Options& options, const Sources& sources, const Diagnostics& diagnostics,
               FileSet& files)
    : options_(options),
      sources_(sources),
      diagnostics_(diagnostics),
      files_(files),
      host_libraries_(host_library_globs(options)),
      named_(paths_named_by_tests(sources)),
      output_(try_real_path(options.output).value_or("")) {}

void Walker::add(const Root& root, const BundlePath& place, Reason reason) {
  const Node node{&root,
                  reason,
                  real_path(root.path),
                  place,
                  normal_path(root.path),
                  real_path(parent_of(absolute_path(root.path))),
                  {.root = root.kind}};
  walked_.push_back(node.source);
  if (is_folder(node.source)) return add_folder(node);
  if (is_file(node.source)) return add_file(node);
  throw Error(sformat("{} is neither a file nor a folder", root.path), "name one that is");
}

void Walker::finish() {
  has_references_ = true;
  std::set<std::string> paths;
  for (const Node& node : doubtful_) {
    if (!node.facts.tool_kind && node.facts.content != Content::folder && !read_link(node.source))
      paths.insert(node.source);
  }
  const bool is_asked = !doubtful_.empty() || (!ignored_.empty() && !links_.empty());
  if (is_asked) references_ = find_references(sources_, options_.environment, walked_, paths);
  for (Node& node : std::exchange(doubtful_, {})) {
    node.facts.reference = reference_to(node);
    const bool is_link = read_link(node.source).has_value();
    if (!is_link && node.facts.content != Content::folder) {
      add_file(std::move(node));
    } else if (const auto rule = rule_for(node.facts)) {
      leave_out(node, *rule);
    } else {
      is_link ? links_.push_back(std::move(node)) : add_folder(node);
    }
  }
  for (; !links_.empty(); links_.pop_front()) add_link(links_.front());
  if (!taken_though_ignored_.empty()) {
    diagnostics_.say("packing what git ignores but a test refers to: " +
                     some_of(std::exchange(taken_though_ignored_, {}), 12));
  }
}

// A reference to an ignored folder is one to all that is in it.
Reference Walker::reference_to(const Node& node) const {
  const auto of = [&](const std::string& path) {
    return references_.contains(path) ? references_.at(path) : Reference::none;
  };
  Reference reference = of(try_real_path(node.source).value_or(node.source));
  for (std::string path = node.source;
       node.facts.is_ignored && !ignored_.contains(path) && path.size() > 1;) {
    path = parent_of(path);
    if (of(path) == Reference::certain) reference = Reference::certain;
  }
  return reference;
}

void Walker::add_folder(const Node& folder) {
  files_.add_folder(folder.place, {folder.reason}, folder.source);
  const bool is_top = folder.typed == normal_path(folder.root->path);
  const bool is_loose = folder.root->is_tree() && folder.root->declarations.empty();
  const bool has_sources = folder.root->has_sources && !folder.behind_link;
  if (has_sources && (is_top || status_of(join_path(folder.source, ".git"))))
    learn_what_git_ignores(folder.source);
  for (const auto& name : list_folder(folder.source)) {
    const std::string source = join_path(folder.source, name);
    const FileFacts facts{
        .root = folder.facts.root,
        .is_ignored = (folder.facts.is_ignored || (has_sources && ignored_.contains(source))) &&
                      !is_among_tests(source, *folder.root, options_) &&
                      !(folder.root->is_built && folder.root->is_built(source)) &&
                      !(folder.facts.root == Root::Kind::imported && is_module(source)),
        .is_hidden = folder.facts.is_hidden ||
                     (name.starts_with('.') && (is_top || is_loose || is_folder(source))),
        .is_imported = !sources_.not_imported.contains(source),
        .is_named = is_named(source, named_, sources_.roots),
        .in_named_folder =
            folder.facts.in_named_folder || (!is_top && named_.contains(folder.source)),
        .reference = folder.facts.reference};
    add_child({folder.root, folder.reason, source, BundlePath(join_path(folder.place, name)),
               normal_path(join_path(folder.typed, name)), folder.source, facts, folder.behind_link,
               folder.rule_above});
  }
}

void Walker::learn_what_git_ignores(const std::string& folder) {
  auto ignored = ignored_by_git(folder);
  if (ignored) return ignored_.merge(*ignored);
  for (std::string above = folder; is_within(above, top_of_repository(folder));
       above = parent_of(above)) {
    if (!is_file(join_path(above, ".gitignore"))) continue;
    throw Error(sformat("git cannot tell which files of {} it ignores, and those may be private",
                        shown_path(folder)),
                "install git, or see what `git status` says there");
  }
}

bool Walker::is_untracked(const std::string& path) {
  const auto [known, is_new] = tracked_.try_emplace(parent_of(path));
  if (is_new) known->second = names_tracked_by_git(parent_of(path));
  return !known->second.contains(name_of(path));
}

void Walker::add_child(Node node) {
  const auto status = link_status_of(node.source);
  if (!status) throw os_error("read", node.typed);
  FileFacts& facts = node.facts;
  facts.is_excluded = is_excluded(node);
  // A build tree within the source tree is walked as a root of its own.
  const auto is_this_tree = [&](const Root& root) {
    return root.is_tree() && root.path == node.source && root.location == node.source;
  };
  if (node.root->is_tree() && !facts.is_excluded && !node.behind_link &&
      std::ranges::any_of(sources_.roots, is_this_tree))
    return;

  note_kind(node.source, status->st_mode, *node.root, facts);
  // What is hidden and kept even from this user is private.
  const bool is_private =
      facts.is_hidden && !S_ISLNK(status->st_mode) && access(node.source.c_str(), R_OK) != 0;
  if (is_private) facts.content = Content::credential;
  const auto rule = node.rule_above && !facts.is_excluded ? node.rule_above : rule_for(facts);
  // What lies beside a root within a left-out folder gets placeholders of its own.
  const auto lies_within = [&](const Root& root) {
    return root.location != node.source && is_within(root.location, node.source);
  };
  // So do the files of a small ignored folder, which tests often empty or write to.
  std::size_t room = most_placeholders;
  if (rule && !facts.is_excluded && facts.content == Content::folder &&
      (std::ranges::any_of(sources_.roots, lies_within) ||
       (rule == OmissionRule::ignored && fits(node.source, room)))) {
    walked_.push_back(node.source);
    if (rule != OmissionRule::ignored) node.rule_above = rule;
    return add_folder(node);
  }
  const bool may_wait =
      !is_private && !facts.is_excluded && !node.rule_above &&
      (S_ISREG(status->st_mode) || (rule == OmissionRule::ignored && !has_references_));
  if (rule && !may_wait) return leave_out(node, *rule);

  walked_.push_back(node.source);
  if (rule && !S_ISREG(status->st_mode)) return doubtful_.push_back(std::move(node));
  if (S_ISLNK(status->st_mode)) return links_.push_back(std::move(node));
  // A link to a folder above the tests leads back to them.
  const auto place = node.behind_link ? files_.place_of(node.source) : std::nullopt;
  if (place) return link_to(node, *place);
  if (S_ISDIR(status->st_mode)) return add_folder(node);
  add_file(std::move(node));
}

Content Walker::content_of(const Node& node, const FileInfo& info) {
  if (info.is_bundle) return Content::bundle;
  if (info.is_object) return Content::object;
  if (info.kind == EntryKind::library && is_driver_file(node.source, sources_.elf_files->sysroot()))
    return Content::driver;
  for (const auto& name : info.kind == EntryKind::library
                              ? Strings{name_of(node.place), info.elf->soname}
                              : Strings{}) {
    if (is_driver_library(name)) return Content::driver;
    if (!matches_any(host_libraries_, name)) continue;
    files_.left_to_host.push_back(name);
    return Content::host_library;
  }
  if (info.elf != nullptr) return Content::binary;
  const bool is_secret =
      node.facts.root != Root::Kind::data && !info.can_run() &&
      (info.is_private_key || is_credential(node.source, node.facts.is_hidden)) &&
      is_untracked(node.source);
  return is_secret ? Content::credential : Content::other;
}

void Walker::add_file(Node node) {
  // What a second root names again stays what it was. A program that kpack built from loose sources
  // replaces an old build beside those sources.
  const Item* there = files_.find(node.place);
  if (there != nullptr && (there->source.path == node.source ||
                           (node.root->is_tree() && there->entry.kind == EntryKind::program)))
    return;

  FileInfo info = examine_file(node.source, node.reason == Reason::tests, *sources_.elf_files);
  // The earlier output is not even recorded, so that packing again gives the same bytes.
  if (node.source == output_) {
    if (info.is_bundle) return static_cast<void>(barred_.insert(node.source));
    throw Error(sformat("the output {} is one of the files to pack", options_.output),
                "choose another name with -o, or leave that file out with --exclude");
  }
  node.facts.content = content_of(node, info);
  FileFacts if_referenced = node.facts;
  if_referenced.reference = Reference::certain;
  const auto rule = rule_for(node.facts);
  const bool is_projects_program = node.root->is_tree() && info.kind == EntryKind::program;
  if (!has_references_ && !rule_for(if_referenced) && (rule || is_projects_program))
    return doubtful_.push_back(std::move(node));
  if (rule) return leave_out(node, *rule);

  info.is_bystander =
      is_projects_program && node.facts.reference <= Reference::possible && !node.facts.is_named;
  if (node.facts.is_ignored && info.elf == nullptr)
    taken_though_ignored_.push_back(shown_path(node.source));
  files_.add_file(node.place, node.source, info.kind, {node.reason});
  if (info.elf != nullptr || info.can_run() || info.is_bundle || !info.obstacle.empty()) {
    info.folder = node.folder;
    files_.info[node.place] = std::move(info);
  }
}

// A link into a tool's folder, as git-annex makes into .git, stands for data. A link to the folder
// itself does not.
bool Walker::is_left_out(const std::string& real, const Node& link) const {
  for (std::string path = real; path.size() > 1; path = parent_of(path)) {
    if (barred_.contains(path)) return true;
    if (ignored_.contains(path) && link.root->has_sources && !references_.contains(real) &&
        !link.facts.is_named && !link.facts.in_named_folder &&
        !is_among_tests(link.source, *link.root, options_))
      return true;
  }
  return link.root->is_tree() && left_in_trees_.contains(real);
}

void Walker::add_link(const Node& link) {
  const std::string text = read_link(link.source).value_or("");
  const auto real = try_real_path(sources_.elf_files->sysroot().resolve(link.source));
  if (!real) diagnostics_.warn(sformat("{} is a link to {}, which is not there", link.typed, text));
  if (!real || is_of_the_kernel(*real) || is_of_the_kernel(text))
    return files_.add_link(link.place, text, {link.reason});
  if (const auto place = files_.place_of(*real)) return link_to(link, *place);
  if (is_left_out(*real, link)) return leave_out(link, OmissionRule::link_to_omitted);

  Node target = link;
  target.source = *real;
  target.behind_link = true;
  // What lies outside the tree is not the build's product.
  if (target.facts.root == Root::Kind::build_tree) target.facts.root = Root::Kind::source_tree;
  if (is_folder(*real)) return add_folder(target);
  if (is_file(*real)) return add_file(std::move(target));
  leave_out(link, OmissionRule::special_file);
}

void Walker::link_to(const Node& node, const BundlePath& place) {
  files_.add_link(node.place, relative_path(place, parent_of(node.place)), {node.reason});
}

bool Walker::is_excluded(const Node& node) {
  const Strings spellings{name_of(node.place), layout::inner_path(node.place), node.typed};
  return any_excludes(options_.excludes, spellings, used_excludes_);
}

void Walker::leave_out(const Node& node, OmissionRule rule) {
  const bool may_be_linked_into = node.reason == Reason::project && rule != OmissionRule::excluded;
  (may_be_linked_into ? left_in_trees_ : barred_).insert(node.source);
  files_.omissions.emplace(node.place,
                           Omission{node.place, rule, placeholder_for(node.source, rule)});
}

}  // namespace kpack
