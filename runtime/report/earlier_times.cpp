#include "report/earlier_times.hpp"

#include <map>
#include <nlohmann/json.hpp>

#include "base/error.hpp"
#include "base/files.hpp"
#include "base/format.hpp"

namespace kpack {
namespace {

using nlohmann::json;

constexpr const char* remedy = "give --balance a report that --json or kpack merge --json wrote";

struct Sum {
  EarlierTime time;
  std::size_t runs = 0;
};

// A skip on one host says nothing of the time on a host that can run the test, and a test that was
// not run has no time at all.
void add_test(const json& test, std::map<std::string, Sum>& sums) {
  const std::string id = test.at("id");
  const std::string outcome = test.at("outcome");
  if (outcome == "not_run" || outcome == "not_started") return;
  const EarlierTime time{id, test.at("suite"), test.at("name"), test.value("group", "")};
  Sum& sum = sums.try_emplace(id, Sum{time}).first->second;
  const double seconds = test.at("seconds");
  const bool ran = outcome != "skipped" || test.value("expected_failure", false);
  if (ran) sum.time.seconds = seconds + (sum.runs++ > 0 ? sum.time.seconds : 0);
  if (sum.runs == 0) sum.time.seconds = seconds;
}

// Each test is dropped once it is read, since a tree of them all could take gigabytes.
json parse_without_tests(const std::string& text, std::map<std::string, Sum>& sums) {
  return json::parse(text, [&](int /*depth*/, json::parse_event_t event, json& parsed) {
    if (event == json::parse_event_t::key) return parsed != "attempts";
    if (event != json::parse_event_t::object_end || !parsed.contains("outcome") ||
        !parsed.contains("id"))
      return true;
    add_test(parsed, sums);
    return false;
  });
}

}  // namespace

std::vector<EarlierTime> read_earlier_times(const std::string& path) {
  std::map<std::string, Sum> sums;
  try {
    const json top = parse_without_tests(read_file(path), sums);
    if (!top.is_object() || !top.value("format", "").starts_with("kpack-"))
      throw Error(path + " is not a report of kpack's");
  } catch (const json::exception& error) {
    const std::string_view cause = error.what();
    throw usage_error(
        sformat("cannot read the times in {}: {}", path, cause.substr(cause.find("] ") + 2, 300)),
        remedy);
  } catch (const Error& error) {
    throw usage_error(error.what(), sformat("{}, or leave it out for the first run", remedy));
  }
  std::vector<EarlierTime> times;
  times.reserve(sums.size());
  for (auto& [id, sum] : sums) {
    if (sum.runs > 1) sum.time.seconds /= static_cast<double>(sum.runs);
    times.push_back(std::move(sum.time));
  }
  return times;
}

std::string encode_earlier_times(const std::vector<EarlierTime>& times) {
  Strings tests;
  for (const auto& [id, suite, name, group, seconds] : times) {
    const json test{{"id", id},       {"suite", suite},     {"name", name},
                    {"group", group}, {"seconds", seconds}, {"outcome", "passed"}};
    tests.push_back(test.dump());
  }
  return sformat(R"({{"format": "kpack-times", "tests": [{}]}})", join(tests, ",\n"));
}

}  // namespace kpack
