#include "bundle/bundle.hpp"

#include "base/bytes.hpp"
#include "base/files.hpp"
#include "base/format.hpp"
#include "bundle/frame_writer.hpp"
#include "bundle/limits.hpp"
#include "bundle/unpack.hpp"
#include "model/file_set.hpp"
#include "support.hpp"

namespace kpack {
namespace {

using Format = InFolder;

std::map<std::string, std::string> files_of_awkward_sizes(unsigned seed) {
  std::mt19937 random(seed);
  const std::vector<std::size_t> edges{1, 512, large_file, frame_size, 2 * frame_size};
  std::map<std::string, std::string> files;
  for (int i = 0; i < 16; ++i) {
    const std::size_t size =
        i % 2 == 0 ? edges[random() % edges.size()] + random() % 3 - 1 : random() % large_file;
    files[sformat("root/{}/{}", random() % 3, i)] = random_bytes(random, size);
  }
  return files;
}

TEST_F(Format, ExtractedFilesMatchThePackedFiles) {
  for (unsigned seed = 0; seed < 4; ++seed) {
    const auto files = files_of_awkward_sizes(seed);
    const Bundle bundle = Bundle::open(pack("bundle", files));
    verify(bundle);
    extract(bundle, at("out"));
    for (const auto& [path, bytes] : files) {
      EXPECT_TRUE(read_file(at("out/" + path)) == bytes) << path << ", seed " << seed;
    }
    remove_tree(at("out"));
  }
}

TEST_F(Format, LargeFilesHaveFramesOfTheirOwnAndSmallOnesSpanNone) {
  const Bundle bundle = Bundle::open(pack("bundle", files_of_awkward_sizes(9)));
  const Index& index = bundle.index();
  for (const Entry& entry : index.entries) {
    if (entry.size == 0) continue;
    const Frame& first = index.frames[index.frame_at(entry.offset)];
    const Frame& last = index.frames[index.frame_at(entry.offset + entry.size - 1)];
    const bool own =
        first.offset == entry.offset && last.offset + last.size == entry.offset + entry.size;
    EXPECT_TRUE(entry.size >= large_file ? own : &first == &last) << entry.path;
  }
}

TEST_F(Format, EveryFlippedBitAndEveryTruncationIsFound) {
  const std::string good = read_file(pack("good", {{"root/a", "some text"}, {"system/b", "more"}}));
  const auto is_refused = [&](std::string_view bytes) {
    return contains(error_of([&] { verify(Bundle::open(put("bad", bytes))); }), "is damaged");
  };
  ASSERT_FALSE(is_refused(good));
  for (std::size_t at = 0; at < good.size(); ++at) {
    EXPECT_TRUE(is_refused(good.substr(0, at))) << at;
    for (unsigned bit = 0; bit < 8; ++bit) {
      std::string bad = good;
      bad[at] = static_cast<char>(static_cast<unsigned char>(bad[at]) ^ (1U << bit));
      EXPECT_TRUE(is_refused(bad)) << at << ", bit " << bit;
    }
  }
}

TEST_F(Format, AChangeToOneSmallFileLeavesMostFramesToBeCopied) {
  std::mt19937 random(7);
  std::map<std::string, std::string> files;
  for (int number = 100; number < 400; ++number)
    files["root/" + std::to_string(number)] = random_bytes(random, 60'000);
  const EarlierFrames earlier(pack("earlier", files), describe_compression(default_level));
  const EarlierFrames of_another_level(at("earlier"), describe_compression(default_level + 1));
  files["root/101"] += std::string(100'000, 'x');
  const Bundle later = Bundle::open(pack("later", files));
  std::string buffer;
  const auto count_new = [&](const EarlierFrames& frames) {
    return std::ranges::count_if(later.index().frames, [&](const Frame& frame) {
      return !frames.read(frame.digest, buffer);
    });
  };
  EXPECT_GT(later.index().frames.size(), 5U);
  EXPECT_EQ(count_new(earlier), 1);
  EXPECT_EQ(count_new(of_another_level), std::ssize(later.index().frames));
}

TEST_F(Format, AFileThatChangesWhileItIsPackedIsNoticed) {
  FileSet contents;
  contents.add_file(BundlePath("a"), put("a", "before"), EntryKind::data, {});
  const Plan plan{{}, {*contents.find("a")}};
  Fd::open(at("a"), O_WRONLY | O_APPEND).write(" and after");
  EXPECT_TRUE(
      contains(error_of([&] { write_bundle(Fd::open(put("out", ""), O_WRONLY), "", plan); }),
               "changed while"));
}

std::string error_of_index(const std::vector<Entry>& entries) {
  return error_of([&] { decode_index(encode_index({{}, entries})); });
}

TEST(Index, RefusesPathsThatLeaveTheTree) {
  const Entry folder{"a", EntryKind::folder};
  const Entry link{.path = "l", .kind = EntryKind::link, .target = "/etc"};
  EXPECT_EQ(error_of_index({folder, link, {"a/b"}}), "no error");
  for (const char* path :
       {"", "/x", "..", "../x", "a/..", "a/../../x", "a//b", "a/", "l/x", "l", "b/x"}) {
    EXPECT_TRUE(contains(error_of_index({folder, link, {path}}), "not a safe path")) << path;
  }
}

TEST(Index, RefusesSetuidBitsAndContentThatIsNotThere) {
  EXPECT_TRUE(contains(error_of_index({{.path = "a", .mode = 04755}}), "makes no sense"));
  EXPECT_TRUE(contains(error_of_index({{.path = "a", .size = 1}}), "outside"));
}

TEST(Index, RefusesWhatIsOverItsLimits) {
  const auto error_of_counts = [](std::uint64_t frames, std::uint64_t entries) {
    return error_of([&] { decode_index(std::string(bytes_of(frames)) += bytes_of(entries)); });
  };
  EXPECT_TRUE(contains(error_of_counts(most_frames + 1, 0), "the limit is"));
  EXPECT_TRUE(contains(error_of_counts(0, most_entries + 1), "the limit is"));
  EXPECT_EQ(error_of_index({{std::string(longest_path, 'a')}}), "no error");
  EXPECT_TRUE(contains(error_of_index({{std::string(longest_path + 1, 'a')}}), "a path of over"));
  EXPECT_TRUE(contains(error_of([] { decode_index(encode_index({{{.size = frame_size + 1}}})); }),
                       "impossible size"));
}

TEST(Manifest, RefusesWhatIsOverItsLimitsBeforeParsingIt) {
  const auto error_for = [](const std::string& text) {
    return error_of([&] { decode_manifest(text); });
  };
  EXPECT_TRUE(contains(error_for(std::string(deepest_manifest + 1, '[')), "too deeply"));
  EXPECT_TRUE(contains(error_for(std::string(most_manifest_values + 1, ',')), "values"));
  EXPECT_EQ(error_for(encode_manifest({.name = "\"" + std::string(100, '[') + "\\"})), "no error");
}

TEST(Manifest, KeepsAnyBytesInNames) {
  std::mt19937 random(1);
  for (int i = 0; i < 200; ++i) {
    const std::string name = random_bytes(random, random() % 40) + (i % 2 == 0 ? "%41%" : "é\xff");
    const Manifest before{.suites = {{name, name, "plain", {name}}}, .environment = {{name, name}}};
    const Manifest after = decode_manifest(encode_manifest(before));
    EXPECT_EQ(after.suites.at(0).id, name);
    EXPECT_EQ(after.suites.at(0).interpreter, Strings{name});
    EXPECT_EQ(after.environment, before.environment);
  }
}

TEST(Manifest, RefusesANumberThatItsFieldCannotHold) {
  Manifest manifest;
  SuiteSetup& setup = manifest.suites.emplace_back().setup;
  setup.judging.skip_codes = {7001, -1};
  setup.ordering.processors = 7002;
  manifest.library_sets.resize(1);
  manifest.library_sets[0].tls_bytes = 7003;
  manifest.programs["program"] = 0;
  manifest.gpu.code["kernel"].images["sm_90"] = 7004;
  const std::string text = encode_manifest(manifest);
  EXPECT_EQ(decode_manifest(text).suites.at(0).setup, setup);
  for (const std::string good : {"[7001", ":7002", ":7003", ":7004", R"("program":0)"}) {
    for (const char* bad : {"1e78", "18446744073709551616", "-4294967296", "0.5"}) {
      const std::string changed = std::string(text).replace(
          text.find(good), good.size(), good.substr(0, good.find_first_of("07")) + bad);
      EXPECT_TRUE(contains(error_of([&] { decode_manifest(changed); }), "out of range")) << changed;
    }
  }
}

// A manifest of format 2 in which no field has its default value.
constexpr const char* every_field = R"(
{"compression":"co","default_profile":"de","environment":{"A%25":"%FF"},
"gpu":{"accelerators":[{"device_nodes":"de","host_libraries":["ho"],"name":"na","variable":"va"}],
"architectures":["ar"],"blanked":{"k":5},
"code":[{"images":{"sm_90":2},"of_vendor":true,"parts":[["sm_90"]],
"path":"k","ptx_version":"8.4"}],"components":[{"files":["fi"],"name":"na","packed":false,
"version":"ve"}],"cuda_version":"12.4","is_pruned":true,
"lean":true,"rocm_version":"6.1"},"helpers":["he"],
"host_needs":[{"kind":"toolkit","name":"na","needed_by":"ne","oldest_version":"ol"}],
"kpack_version":"kp","library_sets":[{"bindings":[{"abi_version":"ab",
"families":["fa"],"group":"site-part",
"match":"by-search","name":"na","path":"pa","requester":"re","version":"ve"}],"gconv":"gc",
"glibc_version":"gl","left_out":{"na":"pa"},"loader":"lo","looks_up_users":true,
"needs_executable_stack":true,"sanitizer":"sa","tls_alignment":128,"tls_bytes":8,"uses_locales":true}],
"machine":"ma","name":"na","omissions":{"o":"cache",
"p":["ignored",{"is_folder":true,"mode":420,"modified":5,"size":6}]},
"profiles":{"p":["-x"]},"programs":{"p":0},"project":"pr",
"python":{"distributions":["di"],"host_modules":["ho"],"is_hosts":true,"oldest_for_carried":"ol",
"root_name":"ro","scripts":["sc"],"scripts_on_path":true,"variables":["va"],"version":"ve"},
"relocations":{"/a":"b"},"suites":[{
"cpu":{"is_certain":true,"name":"na","needed_by":"ne","program":"p"},"declared_by":"de",
"framework":"fr","gpu":{"asked":"0.25","code":["k"],"cuda_version":"12.4","only_for":["on"],
"platforms":["pl"],"rocm_version":"6.1","toolkit_libraries":["to"]},"host_libraries":["ho"],
"id":"id","interpreter":["in"],
"mpi":{"is_certain":true,"name":"na","needed_by":"ne","program":"p"},
"path":"pa","setup":{"after":["af"],"arguments":["ar"],
"brings":["br"],"cases":[{"disabled":true,"id":"id","labels":["la"],"name":"na"}],"disabled":true,
"environment":["en"],"exit_77_fails":true,"fail_expressions":["fa"],"folder":"fo","group":"gr",
"labels":["la"],"locks":["lo"],"modifications":["mo"],"pass_expressions":["pa"],"processors":2,
"required_files":["re"],"serial":true,"setups":["se"],"skip_codes":[3],"skip_expressions":["sk"],
"test_files":["te"],"timeout":1.5,"will_fail":true,"wrapper":["wr"]}}],"version":"ve"}
)";

TEST(Manifest, KeepsEveryFieldUnderItsStoredName) {
  EXPECT_EQ(encode_manifest(decode_manifest(every_field)), replace_all(every_field, "\n", ""));
}

TEST(Manifest, RefusesWhatItDoesNotKnowOrList) {
  const auto error_with = [](const char* good, const char* bad) {
    return error_of([&] { decode_manifest(replace_all(every_field, good, bad)); });
  };
  EXPECT_TRUE(contains(error_with("site-part", "other"), "unknown group"));
  EXPECT_TRUE(contains(error_with("cache", "other"), "unknown rule"));
  EXPECT_TRUE(contains(error_with(R"("p":0)", R"("p":1)"), "no library set"));
  EXPECT_TRUE(contains(error_with(R"(["k"])", R"(["other"])"), "not listed"));
  EXPECT_TRUE(contains(error_with(R"("sm_90":2)", ""), "no target"));
}

TEST(Manifest, RefusesNonsense) {
  for (const std::string& text :
       Strings{"", "[]", "{}", "{\"suites\":3}", std::string(100'000, '[')}) {
    EXPECT_THROW(decode_manifest(text), Error);
  }
}

}  // namespace
}  // namespace kpack
