#include "run/flags.hpp"

#include <algorithm>
#include <array>

#include "base/text.hpp"

namespace kpack {
namespace {

using enum Flag::Group;
using enum Flag::Takes;

// To add a flag, add a row here, and use its value in launcher/cli/launcher_arguments.cpp.
constexpr auto flags = std::to_array<Flag>({
    {selecting, "-k", value, "EXPR", "Only tests whose id matches: 'gemm and not large'"},
    {selecting, "-m", value, "EXPR", "Only tests whose labels match: 'gpu and not slow'"},
    {selecting, "--profile", value, "NAME",
     "Add the flags of one of --info's profiles; '' is none"},
    {selecting, "--gtest_filter", value, "PATTERNS",
     "Only tests whose name matches: 'Gemm.*-*Large*'"},
    {selecting, "--deselect", values, "ID", "Leave this out"},
    {selecting, "--skip-file", values, "FILE",
     "Skip the tests that it names: 'ID  # reason' on each line"},
    {selecting, "--last-failed,--lf", nothing, "",
     "Only tests that failed here the last time that they ran"},
    {selecting, "--shard", value, "I/N|auto",
     "Only the Ith of N shares; auto asks Slurm or the CI service"},
    {selecting, "--balance", value, "REPORT",
     "Make the shards take equally long, by the times in this JSON report"},
    {selecting, "--gtest_also_run_disabled_tests", nothing, "", "Run disabled tests too"},

    {running, "-j,--jobs", value, "N|auto", "Run N processes side by side"},
    {running, "-n,--numprocesses", value, "N|auto", "The same as -j"},
    {running, "-x,--exitfirst,--gtest_fail_fast", nothing, "", "Stop at the first failure"},
    {running, "--maxfail", value, "N", "Stop at the Nth failure"},
    {running, "--timeout", value, "SECONDS", "For each test (1500) and each list (120); 0 is none"},
    {running, "--global-timeout", value, "SECONDS", "For the whole run"},
    {running, "--retries", value, "N", "Try a failed test N more times; if it passes, it is flaky"},
    {running, "--repeat,--gtest_repeat", value, "N",
     "Run each test N times; it must pass each time"},
    {running, "--isolate", nothing, "", "Give each test a process of its own"},
    {running, "--batch", nothing, "",
     "The tests are independent: group them into processes for speed", "--isolate"},
    {running, "--shuffle", optional_value, "random",
     "Run in a random order, or with --shuffle=SEED in a given one"},
    {running, "--gtest_shuffle", nothing, "", "The same"},
    {running, "--gtest_random_seed", value, "SEED", "The seed for --gtest_shuffle"},

    {gpus, "--gpus", value, "LIST", "Only these devices, by --doctor's numbers or by UUID: 4,5"},
    {gpus, "--each-gpu", nothing, "", "Run the GPU suites on every device, to find a bad one"},
    {gpus, "--allow-no-gpu", nothing, "", "Run GPU suites even where they can use none"},
    {gpus, "--require-gpu", optional_value, "1",
     "Demand a GPU for every suite, or with =N that many; GPU code must open one",
     "--allow-no-gpu"},

    {debugging, "--wrapper", value, "COMMAND",
     "Run tests through this: 'valgrind --error-exitcode=1'"},
    {debugging, "--cores", nothing, "", "Let a test that crashes write a core file"},
    {debugging, "--keep", nothing, "", "Leave the unpacked tests in place, and say where"},
    {debugging, "--no-cache", nothing, "", "Unpack for this run alone, outside the cache",
     "--keep"},

    {console, "-v,--verbose", nothing, "", "Print a line for each test"},
    {console, "-q,--quiet", nothing, "", "Print only the summary"},
    {console, "-s", nothing, "", "Print the tests' output as it comes"},
    {console, "--durations", value, "N", "Show the N slowest tests; 0 is all"},
    {console, "--color,--gtest_color", value, "yes|no|auto",
     "By default, on a terminal without NO_COLOR"},

    {reports, "--junit,--junitxml,--junit-xml", value, "FILE", "Write JUnit XML"},
    {reports, "--gtest_output", value, "xml|json:FILE", "Write a report in GoogleTest's form",
     "--junit"},
    {reports, "--json", value, "FILE", "Write JSON, with every attempt"},
    {reports, "--html", value, "FILE", "Write one page, with the failures and a timeline"},
    {reports, "--host-name", value, "NAME",
     "For the reports, and for {host} in their paths, beside {shard}"},
    {reports, "--output-dir", value, "DIR", "Keep logs, and the files that tests write, here"},

    {instead_of_run, "--list,--collect-only,--collectonly,--co", nothing, "",
     "Print the ids of the selected tests"},
    {instead_of_run, "--gtest_list_tests", nothing, "", "Print them as GoogleTest does"},
    {instead_of_run, "--exec", nothing, "",
     "Run what follows in the bundle's environment: PROGRAM ARGS..."},
    {instead_of_run, "--debugger", value, "ID",
     "Start the host's gdb, cuda-gdb or rocgdb on this test"},
    {instead_of_run, "--info", nothing, "", "Show what is packed, and what the host must supply"},
    {instead_of_run, "--doctor", nothing, "",
     "Show whether this host can run the tests; add --json for scripts"},
    {instead_of_run, "--verify", nothing, "", "Check every byte of this file"},
    {instead_of_run, "--extract", value, "DIR", "Write the packed files into a new folder"},
    {instead_of_run, "--cache", value, "list|prune|clear",
     "Show the cache, bring it within its size, or empty it"},
    {instead_of_run, "-h,--help", nothing, "", "Print this help"},
});

}  // namespace

std::string Flag::name() const {
  const std::string_view rest = contains(names, "--") ? names.substr(names.find("--")) : names;
  return std::string(rest.substr(0, rest.find(',')));
}

std::span<const Flag> bundle_flags() {
  return flags;
}

std::string without_own_prefix(std::string_view word) {
  constexpr std::string_view prefix = "--kpack-";
  return word.starts_with(prefix) ? "--" + std::string(word.substr(prefix.size()))
                                  : std::string(word);
}

const Flag* find_flag(std::string_view typed) {
  const std::string name = without_own_prefix(typed);
  const auto* found = std::ranges::find_if(flags, [&](const Flag& flag) {
    return contains(flag.names, name) && contains(split(flag.names, ","), name);
  });
  return found != flags.end() ? found : nullptr;
}

}  // namespace kpack
