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

// A name such as "config" means .kube/config only if a test names the hidden folder too.
Reference reference_to(const std::string& path, bool is_credential, const References& references) {
  const auto of = [&](const std::string& each) {
    return references.contains(each) ? references.at(each) : Reference::none;
  };
  const auto hidden = is_credential ? path.rfind("/.") : std::string::npos;
  return hidden == std::string::npos
             ? of(path)
             : std::min(of(path), of(path.substr(0, path.find('/', hidden + 1))));
}

}  // namespace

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
    if (!node.facts.tool_kind && node.facts.content != Content::credential)
      paths.insert(node.source);
  }
  const References references =
      doubtful_.empty() ? References{}
                        : find_references(sources_, options_.environment, walked_, paths);
  for (Node& node : std::exchange(doubtful_, {})) {
    node.facts.reference =
        reference_to(node.source, node.facts.content == Content::credential, references);
    add_file(std::move(node));
  }
  for (; !links_.empty(); links_.pop_front()) add_link(links_.front());
}

void Walker::add_folder(const Node& folder) {
  files_.add_folder(folder.place, {folder.reason}, folder.source);
  const bool is_top = folder.typed == normal_path(folder.root->path);
  const bool is_loose = folder.root->is_tree() && folder.root->declarations.empty();
  for (const auto& name : list_folder(folder.source)) {
    const std::string source = join_path(folder.source, name);
    const FileFacts facts{
        .root = folder.facts.root,
        .is_hidden = folder.facts.is_hidden ||
                     (name.starts_with('.') && (is_top || is_loose || is_folder(source))),
        .is_imported = !sources_.not_imported.contains(source),
        .is_named = is_named(source, named_, sources_.roots),
        .in_named_folder =
            folder.facts.in_named_folder || (!is_top && named_.contains(folder.source))};
    add_child({folder.root, folder.reason, source, BundlePath(join_path(folder.place, name)),
               normal_path(join_path(folder.typed, name)), folder.source, facts,
               folder.behind_link});
  }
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

  if (S_ISDIR(status->st_mode)) {
    facts.content = Content::folder;
    facts.tool_kind = tool_folder_kind(node.source);
    facts.is_bytecode = name_of(node.source) == "__pycache__";
  } else if (!S_ISREG(status->st_mode) && !S_ISLNK(status->st_mode)) {
    facts.content = Content::special;
  }
  if (name_of(node.source) == ".git")
    facts.tool_kind = OmissionRule::version_control;  // A submodule's is a file.
  if (node.root->is_state && node.root->is_state(node.source))
    facts.tool_kind = OmissionRule::build_state;
  // What is hidden and kept even from this user is private.
  const bool is_private =
      facts.is_hidden && !S_ISLNK(status->st_mode) && access(node.source.c_str(), R_OK) != 0;
  if (is_private) facts.content = Content::credential;
  const bool may_wait = S_ISREG(status->st_mode) && !is_private && !facts.is_excluded;
  if (const auto rule = rule_for(facts); rule && !may_wait) return leave_out(node, *rule);

  walked_.push_back(node.source);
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
  for (const auto& name : info.kind == EntryKind::library
                              ? Strings{name_of(node.place), info.elf->soname}
                              : Strings{}) {
    if (is_driver_library(name)) return Content::driver;
    if (!matches_any(host_libraries_, name)) continue;
    files_.left_to_host.push_back(name);
    return Content::host_library;
  }
  if (info.elf != nullptr) return Content::binary;
  return node.facts.is_hidden && is_hidden_credential(node.source) ? Content::credential
                                                                   : Content::other;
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
  files_.add_file(node.place, node.source, info.kind, {node.reason});
  if (info.elf != nullptr || info.can_run() || !info.obstacle.empty()) {
    info.folder = node.folder;
    files_.info[node.place] = std::move(info);
  }
}

// A link into a tool's folder, as git-annex makes into .git, stands for data. A link to the folder
// itself does not.
bool Walker::is_left_out(const std::string& real, const Node& link) const {
  for (std::string path = real; path.size() > 1; path = parent_of(path)) {
    if (barred_.contains(path)) return true;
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
  bool excluded = false;
  for (const auto& pattern : options_.excludes) {
    const std::string glob = normal_path(pattern);
    for (const auto& spelling : spellings) {
      // "**/name" means a name at any depth, the top included.
      if (!matches_glob(glob, glob.starts_with("**/") ? "/" + spelling : spelling)) continue;
      used_excludes_.insert(pattern);
      excluded = true;
    }
  }
  return excluded;
}

void Walker::leave_out(const Node& node, OmissionRule rule) {
  const bool may_be_linked_into = node.reason == Reason::project && rule != OmissionRule::excluded;
  (may_be_linked_into ? left_in_trees_ : barred_).insert(node.source);
  files_.omissions.emplace(node.place, rule);
}

}  // namespace kpack
