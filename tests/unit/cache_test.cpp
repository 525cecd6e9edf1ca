#include <array>

#include "base/files.hpp"
#include "cache/eviction.hpp"
#include "cache/workspace.hpp"
#include "support.hpp"

namespace kpack {
namespace {

class Caching : public InFolder {
 protected:
  // Returns a bundle of one library, which holds 1,000 copies of `filling`.
  Bundle bundle_of(char filling) {
    return Bundle::open(pack(std::string{filling}, {{"system/lib", std::string(1000, filling)}}));
  }

  // Unpacks `bundle`, dates its last use to the time `when`, and returns its library's path.
  std::string use(const Bundle& bundle, time_t when) {
    std::string library = Workspace(cache, bundle, options).path_of("system/lib");
    const std::array<timespec, 2> times{{{when, 0}, {when, 0}}};
    utimensat(AT_FDCWD, (parent_of(parent_of(library)) + lease_suffix).c_str(), times.data(), 0);
    return library;
  }

  Cache cache = open_cache({at("cache")});
  WorkspaceOptions options{.boot_id = "boot"};
};

TEST_F(Caching, EvictsWhatWasUsedLeastRecently) {
  const std::string recent = use(bundle_of('a'), 300);
  const std::string oldest = use(bundle_of('b'), 100);
  const std::string middle = use(bundle_of('c'), 200);
  evict(cache, "boot", 3000);
  EXPECT_TRUE(is_file(oldest));
  evict(cache, "boot", 2999);
  EXPECT_FALSE(is_file(oldest));
  EXPECT_TRUE(is_file(middle));
  EXPECT_TRUE(is_file(recent));
  EXPECT_EQ(list_folder(cache.objects()).size(), 2U);
}

TEST_F(Caching, NeverEvictsWhatIsInUse) {
  const Bundle bundle = bundle_of('a');
  {
    const Workspace running(cache, bundle, options);
    evict(cache, "boot", 0);
    EXPECT_EQ(read_file(running.path_of("system/lib")), std::string(1000, 'a'));
  }
  evict(cache, "boot", 0);
  EXPECT_EQ(list_folder(cache.objects()), Strings{});
  EXPECT_EQ(list_folder(cache.trees()), Strings{});
}

// The tree's lease is released here, as it would seem to be where locks are local to each machine.
TEST_F(Caching, NeverEvictsWhatAnotherMachineSaysThatItUses) {
  const std::string library = use(bundle_of('a'), 1);
  const std::string note =
      put("cache/v1/runs/elsewhere-1.lock", name_of(parent_of(parent_of(library))));
  evict(cache, "boot", 0);
  EXPECT_TRUE(is_file(library));
  const std::array<timespec, 2> long_ago{};
  utimensat(AT_FDCWD, note.c_str(), long_ago.data(), 0);
  evict(cache, "boot", 0);
  EXPECT_FALSE(is_file(library));
}

TEST_F(Caching, ARunNotesItsTreeForOtherMachines) {
  const Bundle bundle = bundle_of('a');
  const Workspace running(cache, bundle, options);
  EXPECT_EQ(trees_used_without_lease(cache, "another boot"),
            std::set{name_of(parent_of(running.path_of("system")))});
}

TEST_F(Caching, BundlesShareAFileOfTheSameContent) {
  const std::string first = use(bundle_of('a'), 1);
  const std::string second = use(
      Bundle::open(pack("other", {{"system/lib", std::string(1000, 'a')}, {"system/more", "x"}})),
      2);
  EXPECT_NE(first, second);
  EXPECT_EQ(status_of(first)->st_ino, status_of(second)->st_ino);
}

TEST_F(Caching, AFileThatASecondBootHasCheckedIsTrustedByAll) {
  const Bundle bundle = bundle_of('a');
  const std::string library = use(bundle, 1);
  const Entry& entry = bundle.index().entries.back();
  const Object object{&entry, entry.mode & 0555U};
  const Store third(cache, "third boot", at(""));
  EXPECT_FALSE(third.is_intact(object, library));
  options.boot_id = "second boot";
  use(bundle, 2);
  EXPECT_TRUE(third.is_intact(object, library));
}

TEST_F(Caching, ASweepKeepsLiveRunsAndRunsOfOtherMachines) {
  const RunFolder living(cache, "boot");
  const std::string foreign = put("cache/v1/runs/elsewhere-1/file", "");
  static_cast<void>(put("cache/v1/runs/elsewhere-1.lock", ""));
  const RunFolder sweeper(cache, "boot");
  EXPECT_TRUE(is_folder(living.path()));
  EXPECT_TRUE(is_file(foreign));
}

}  // namespace
}  // namespace kpack
