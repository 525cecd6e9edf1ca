#include "cli/launcher_arguments.hpp"

#include "base/error.hpp"
#include "base/files.hpp"
#include "base/user_input.hpp"
#include "lab/fleet/fleet.hpp"
#include "support.hpp"

namespace kpack {
namespace {

using Action = LauncherOptions::Action;

class LauncherArguments : public InFolder {
 protected:
  [[nodiscard]] LauncherInputs inputs(const std::string& line) const {
    const auto get_manifest = [this]() -> const Manifest& {
      if (is_damaged) throw Error("damaged");
      return manifest;
    };
    return {"gpu-tests", shell_words(line).value(), environment, get_manifest, "node", 42};
  }
  [[nodiscard]] LauncherOptions parse(const std::string& line) const {
    return parse_launcher_arguments(inputs(line));
  }
  [[nodiscard]] std::string refusal(const std::string& line) const {
    return error_of([&] { static_cast<void>(parse(line)); });
  }
  [[nodiscard]] std::string reports(const std::string& line) const {
    return join(requested_reports(inputs(line)), " ");
  }
  void add_pytest_suite() {
    manifest.suites.push_back(
        {.id = "sub", .framework = "pytest", .setup = {.test_files = {"sub/test_a.py"}}});
    manifest.python.root_name = "tests";
  }

  Manifest manifest{.suites = {{.id = "fft_test", .framework = "gtest"}}};
  Environment environment;
  bool is_damaged = false;
};

TEST_F(LauncherArguments, ReadsFlagsInEverySpelling) {
  const LauncherOptions options = parse(
      "fft_test -vx -j4 -k=gemm --gtest_repeat=3 --timeout 2m --deselect a --deselect=b "
      "--require-gpu 2 --gpus 4,5 --junitxml r.xml --retries 1 --retries 2 -- --list");
  EXPECT_EQ(options.action, Action::run);
  EXPECT_EQ(options.selection.ids, Strings{"fft_test"});
  EXPECT_EQ(options.console.verbosity, 1);
  EXPECT_EQ(options.policy.max_failures, 1U);
  EXPECT_EQ(options.policy.workers, 4U);
  EXPECT_EQ(options.selection.keywords, "gemm");
  EXPECT_EQ(options.policy.rounds, 3U);
  EXPECT_EQ(options.limits.each_case, 120);
  EXPECT_EQ(options.selection.deselected, (Strings{"a", "b"}));
  EXPECT_EQ(options.gpu.required, 2U);
  EXPECT_EQ(options.gpu.chosen, (Strings{"4", "5"}));
  EXPECT_EQ(options.junit_path, "r.xml");
  EXPECT_EQ(options.policy.retries, 2U);
  EXPECT_EQ(options.policy.arguments, Strings{"--list"});
  EXPECT_EQ(join(options.repeat_flags, " "), "--timeout 2m --require-gpu=2 --repeat 3 -- --list");
}

TEST_F(LauncherArguments, TheSeedIsGivenOrComesFromTheInputs) {
  EXPECT_EQ(parse("--gtest_random_seed=5").policy.shuffle_seed, 0U);
  EXPECT_EQ(parse("--shuffle fft_test").policy.shuffle_seed, 42U);
  EXPECT_EQ(parse("--shuffle 7").policy.shuffle_seed, 7U);
  EXPECT_EQ(parse("--gtest_shuffle --gtest_random_seed=5").policy.shuffle_seed, 5U);
  EXPECT_EQ(parse("--gtest_shuffle --gtest_random_seed=0").policy.shuffle_seed, 42U);
}

TEST_F(LauncherArguments, AFlagWinsOverAVariable) {
  environment.set("GTEST_TOTAL_SHARDS", "4");
  environment.set("GTEST_SHARD_INDEX", "2");
  environment.set("GTEST_FAIL_FAST", "1");
  environment.set("KPACK_ALLOW_NO_GPU", "Yes");
  environment.set("SLURMD_NODENAME", "slurm/1");
  const LauncherOptions inherited = parse("--json {host}-{shard}");
  EXPECT_EQ(inherited.json_path, "slurm_1-3");
  EXPECT_EQ(inherited.policy.max_failures, 1U);
  EXPECT_TRUE(inherited.gpu.allow_none);
  const LauncherOptions typed =
      parse("--json {host}-{shard} --shard 1/2 --host-name h --maxfail 0 --require-gpu");
  EXPECT_EQ(typed.json_path, "h-1");
  EXPECT_EQ(typed.policy.max_failures, 0U);
  EXPECT_FALSE(typed.gpu.allow_none);
}

TEST_F(LauncherArguments, AProfileComesBeforeTheUsersFlags) {
  manifest.profiles["smoke"] = {"-k", "small", "--retries", "1"};
  manifest.default_profile = "smoke";
  const LauncherOptions options = parse("-k gemm --retries 2");
  EXPECT_EQ(options.selection.keywords, "(small) and (gemm)");
  EXPECT_EQ(options.policy.retries, 2U);
  EXPECT_EQ(options.repeat_flags, Strings{"--profile="});
  EXPECT_EQ(parse("-k ''").selection.keywords, "");
  EXPECT_EQ(parse("--profile=").policy.retries, 0U);
  EXPECT_EQ(parse("--info").action, Action::info);
  EXPECT_EQ(refusal("--profile smok"), "there is no profile smok");
}

TEST_F(LauncherArguments, RefusesWhatWouldBeIgnoredOrMisread) {
  EXPECT_EQ(refusal("--timout=5"), "there is no flag --timout");
  EXPECT_EQ(refusal("--co --junit-xml r"), "--list cannot go with --junit");
  EXPECT_EQ(refusal("--info fft_test"), "--info cannot go with ID");
  EXPECT_EQ(refusal("--info --verify"), "--info cannot go with --verify");
  EXPECT_EQ(refusal("-j2 --exec sh"), "--exec cannot go with --jobs");
  EXPECT_EQ(refusal("--junit -v"), "--junit cannot be -v");
  EXPECT_EQ(refusal("-k a -k b"), "-k is given twice");
  EXPECT_EQ(refusal("-j 0"), "-j cannot be 0");
  EXPECT_EQ(refusal("-n 0"), "no error");
  EXPECT_TRUE(contains(refusal("--keep --no-cache"), "excludes"));
}

TEST_F(LauncherArguments, TheWordsAfterExecAreTheProgramsOwn) {
  EXPECT_EQ(parse("--keep --exec=gdb --help -- x").exec_command,
            (Strings{"gdb", "--help", "--", "x"}));
}

TEST_F(LauncherArguments, UnknownFlagsGoToAFrameworkThatTakesThem) {
  add_pytest_suite();
  const LauncherOptions options = parse("--size 2 --fast test_a.py --ignore sub -ra -k --odd");
  EXPECT_EQ(join(options.policy.forwarded_flags, " "), "--size 2 --fast --ignore sub -ra");
  EXPECT_EQ(options.selection.ids, Strings{"sub/test_a.py"});
  EXPECT_EQ(options.selection.keywords, "--odd");
  EXPECT_EQ(parse("tests/").selection.ids, Strings{});
  EXPECT_EQ(refusal("--fixtures"), "pytest would run no test with --fixtures");
}

TEST_F(LauncherArguments, HelpAndTheCacheNeedNoManifest) {
  is_damaged = true;
  EXPECT_EQ(parse("--cache list").cache_action, "list");
  const std::string help = parse("-h").help;
  for (const Flag& flag : bundle_flags()) EXPECT_TRUE(contains(help, flag.name())) << flag.names;
}

TEST_F(LauncherArguments, ParsingNeitherRemovesNorLooksForAFile) {
  const std::string report = put("report.xml", "green");
  EXPECT_EQ(refusal("--junit " + shell_quote(report) + " --bogus"), "there is no flag --bogus");
  EXPECT_TRUE(is_file(report));
  EXPECT_EQ(parse("--wrapper 'no-such-tool -x'").wrapper, (Strings{"no-such-tool", "-x"}));
  EXPECT_EQ(parse("--gtest_output=xml:out/").gtest_report_path, "out/");
}

TEST_F(LauncherArguments, GoogleTestsReportIsAskedForAsInGoogleTest) {
  environment.set("XML_OUTPUT_FILE", "bazel.xml");
  EXPECT_EQ(parse("").gtest_report_path, "bazel.xml");
  environment.set("GTEST_OUTPUT", "");
  EXPECT_EQ(parse("").gtest_report_path, std::nullopt);
  environment.set("GTEST_OUTPUT", "xml:{host}.xml");
  EXPECT_EQ(parse("").gtest_report_path, "node.xml");
  EXPECT_EQ(parse("--gtest_output=xml").gtest_report_path, "test_detail.xml");
  EXPECT_EQ(parse("--gtest_output=xml:").gtest_report_path, "./");
  EXPECT_EQ(reports("--bogus --junit r.xml"), "r.xml node.xml");
  EXPECT_EQ(reports("--list --bogus"), "");
  environment.set("GTEST_OUTPUT", "yaml");
  EXPECT_EQ(refusal(""), "GTEST_OUTPUT cannot be yaml");
  environment.set("GTEST_OUTPUT", "json");
  EXPECT_EQ(reports(""), "test_detail.json");
  EXPECT_EQ(parse("--list").gtest_report_path, std::nullopt);
}

TEST_F(LauncherArguments, ReportsAreFoundInACommandLineThatIsRefused) {
  manifest.profiles["ci"] = {"--junit", "ci-{shard}.xml", "--html=ci.html"};
  EXPECT_EQ(reports("--bogus --junitxml={host}.xml --json j --html h"), "node.xml j h");
  EXPECT_EQ(reports("--timeout --junit r.xml"), "r.xml");
  EXPECT_EQ(reports("--gtest_output=xml -j0"), "test_detail.xml");
  EXPECT_EQ(reports("--profile ci --shard 3/2 --html own.html"), "ci-3.xml own.html");
  EXPECT_EQ(reports("--profile cii --json j"), "j");
  is_damaged = true;
  EXPECT_EQ(reports("--json j"), "j");
}

TEST_F(LauncherArguments, NoOtherFileIsTakenForAReport) {
  manifest.profiles["ci"] = {"--junit", "ci.xml"};
  EXPECT_EQ(reports("-- --json input"), "");
  EXPECT_EQ(reports("--profile ci --exec tool --json input"), "");
  EXPECT_EQ(reports("--doctor --json input"), "");
  EXPECT_EQ(reports("--junit -v"), "");
  EXPECT_EQ(reports("--shard auto --json {shard}.json"), "{shard}.json");
}

using RemoteFlags = InFolder;

TEST_F(RemoteFlags, EveryNameOfAFlagThatGivesNoReportIsRefused) {
  const std::string bundle = pack("bundle", {{"root/a", "a"}});
  const auto refusal = [&](const Strings& arguments) {
    return error_of([&] { const Shipment shipment({.bundle = bundle, .arguments = arguments}); });
  };
  for (const char* name :
       {"--list", "--co", "--collectonly", "--collect-only", "-h", "--cache=list"})
    EXPECT_TRUE(contains(refusal({name}), "runs no test")) << name;
  for (const char* name : {"--junit-xml=r", "--gtest_output=xml", "--output-dir"})
    EXPECT_TRUE(contains(refusal({name}), "be lost")) << name;
  EXPECT_EQ(refusal({"-x", "--shard=1/2", "--unknown", "--", "--list"}), "no error");
}

}  // namespace
}  // namespace kpack
