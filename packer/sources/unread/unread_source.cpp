// Refuses a build tree whose tests no other source has read. Taken for a plain folder, such a tree
// would lose its tests' arguments and every test with an unusual name, and might then pass.
#include "base/error.hpp"
#include "base/files.hpp"
#include "base/format.hpp"
#include "base/path.hpp"
#include "model/build_systems.hpp"
#include "sources/loose/loose_sources.hpp"
#include "sources/test_source.hpp"

namespace kpack {
namespace {

// Returns the first tree below `folder` that is not to be packed as a plain folder.
std::optional<TreeTop> refused_tree_below(const std::string& folder) {
  for (const auto& path : paths_matching(folder, "[!.]*")) {
    if (!is_folder(path) || read_link(path)) continue;
    const BuildSystem* system = build_system_at(path);
    if (system != nullptr && !system->refusal.empty()) return TreeTop{system, path};
    if (auto tree = tool_folder_kind(path) ? std::nullopt : refused_tree_below(path)) return tree;
  }
  return std::nullopt;
}

std::string remedy_for(const BuildSystem& system) {
  return sformat(
      "name each test program{} with --tests, or in a [[suite]] of kpack.toml with its arguments; "
      "or add --plain, to run every program that looks like a test with no arguments",
      system.how_to_list.empty() ? "" : sformat(" ({} lists them)", system.how_to_list));
}

class UnreadSource : public TestSource {
 public:
  using TestSource::TestSource;

  bool take(const std::string& typed) override {
    if (!is_folder(typed) || discovery_.options.plain_folders) return false;
    const std::string folder = real_path(typed);
    // Python's tests and loose sources need no build system, wherever they lie.
    const auto has_unbuilt_tests = [&] {
      return !has_built_tests(folder) &&
             (!discovery_.runs_unbuilt(folder).empty() || !find_loose_tests(folder).empty());
    };
    const auto around = build_tree_around(folder);
    if (around && !around->system->refusal.empty() &&
        (around->system->is_only_top || !has_unbuilt_tests())) {
      const BuildSystem& system = *around->system;
      throw Error(sformat("{} is {}a build tree of {}, {}", typed,
                          around->folder == folder ? "" : "in ", system.name, system.refusal),
                  remedy_for(system));
    }
    const auto below = refused_tree_below(folder);
    if (!below || has_unbuilt_tests()) return false;
    throw Error(sformat("{} holds {}, which is a build tree of {}", typed,
                        shown_path(below->folder), below->system->name),
                "if that tree has tests, give it to --tests by itself; or add --plain, to run "
                "every program that "
                "looks like a test with no arguments");
  }
};

}  // namespace

std::unique_ptr<TestSource> unread_source(Discovery& discovery) {
  return std::make_unique<UnreadSource>(discovery);
}

}  // namespace kpack
