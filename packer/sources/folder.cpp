// The source for a folder of built tests, or a single program or script.
#include "base/files.hpp"
#include "base/format.hpp"
#include "bundle/layout.hpp"
#include "sources/test_source.hpp"

namespace kpack {
namespace {

class FolderSource : public TestSource {
 public:
  using TestSource::TestSource;

  bool take(const std::string& typed) override {
    if (is_folder(typed) && !discovery_.options.plain_folders) {
      const std::string kind = has_built_tests(typed) ? "" : discovery_.runs_unbuilt(typed);
      discovery_.diagnostics.say(
          sformat("{} is a folder of {} tests", typed, kind.empty() ? "built" : kind));
    }
    discovery_.add_tests_root(typed);
    return true;
  }

  // Which of the executables are tests may depend on their libraries, so each is a candidate.
  void add_tests() override {
    Sources& found = discovery_.found;
    for (const auto& [path, item] : discovery_.preview.items()) {
      if (item.entry.reason != Reason::tests || discovery_.preview.info_of(path) == nullptr)
        continue;
      const std::string location = discovery_.location_of(path);
      const BundlePath entry = found.entry_of(location);
      if (!found.claimed.contains(entry))
        found.tests.push_back({{layout::inner_path(entry), entry}, location, true});
    }
  }
};

}  // namespace

std::unique_ptr<TestSource> folder_source(Discovery& discovery) {
  return std::make_unique<FolderSource>(discovery);
}

}  // namespace kpack
