#include "report/record.hpp"

#include <algorithm>
#include <array>
#include <ctime>
#include <set>

#include "base/format.hpp"

namespace kpack {
namespace {

std::string time_now() {
  const time_t now = std::time(nullptr);
  tm parts{};
  std::array<char, 32> text{};
  return {text.data(), strftime(text.data(), text.size(), "%FT%T", gmtime_r(&now, &parts))};
}

// A case is large, so each is moved only once, and not at all if they are in order.
void sort_by_place(std::vector<CaseFinished>& cases) {
  if (std::ranges::is_sorted(cases, {}, &CaseFinished::place)) return;
  std::vector<std::pair<std::size_t, CaseFinished*>> order;
  order.reserve(cases.size());
  for (CaseFinished& test : cases) order.emplace_back(test.place, &test);
  std::sort(order.begin(), order.end());
  std::vector<CaseFinished> sorted;
  sorted.reserve(cases.size());
  for (const auto& [place, test] : order) sorted.push_back(std::move(*test));
  cases = std::move(sorted);
}

}  // namespace

const Attempt* attempt_to_show(const CaseFinished& test) {
  const Attempt* shown = test.attempts.empty() ? nullptr : &test.attempts.back();
  for (const Attempt& attempt : test.attempts) {
    if (!attempt.counts) continue;
    shown = &attempt;
    if (is_failure(attempt.result.outcome)) break;
  }
  return shown;
}

DeviceList devices_of(const CaseFinished& test) {
  const Attempt* attempt = attempt_to_show(test);
  return attempt != nullptr ? attempt->origin.devices : DeviceList{};
}

const CaseResult& result_to_show(const CaseFinished& test) {
  return test.flaky && !test.attempts.empty() ? attempt_to_show(test)->result : test.result;
}

Strings files_of(const CaseFinished& test) {
  Strings files;
  std::set<std::string_view> seen;
  const auto add = [&](const CaseResult& result) {
    for (const auto& path : result.details.files) {
      if (seen.insert(path).second) files.push_back(path);
    }
  };
  add(result_to_show(test));
  add(test.result);
  for (const Attempt& attempt : test.attempts) add(attempt.result);
  return files;
}

std::string describe_kept(const KeptFiles& kept) {
  return sformat("kept {} ({}) in {}", count_of(kept.count, "file"), human_size(kept.bytes),
                 kept.folder);
}

std::string describe_part(const std::string& part) {
  return "the bundle is only a part of the tests: it was packed with " + part;
}

std::string describe_unused_gpus(const Strings& suites) {
  return sformat("{} never opened a GPU, despite {} GPU code", some_of(suites),
                 suites.size() == 1 ? "its" : "their");
}

std::string with_copy(const std::string& id, const std::string& copy) {
  return copy.empty() ? id : sformat("{} [{}]", id, copy);
}

Record::Record(RunFacts run_facts) : facts(std::move(run_facts)), started(time_now()) {}

void Record::add(Event event) {
  if (auto* test = std::get_if<CaseFinished>(&event)) {
    suites[{test->suite, test->copy}].cases.push_back(std::move(*test));
  } else if (const auto* finished = std::get_if<SuiteFinished>(&event)) {
    SuiteRecord& suite = suites[{finished->suite, finished->copy}];
    suite.summary = *finished;
    sort_by_place(suite.cases);
  } else if (const auto* warning = std::get_if<Warning>(&event)) {
    warnings.push_back(warning->text);
  } else if (auto* remark = std::get_if<Remark>(&event)) {
    if (remark->kind == Remark::Kind::summary) return summaries.push_back(std::move(remark->text));
    auto& tests = test_warnings[remark->text];
    if (!remark->test.empty()) tests.insert(std::move(remark->test));
  } else if (const auto* run = std::get_if<RunFinished>(&event)) {
    end = *run;
  }
}

std::string Record::log_of(const Attempt* attempt) const {
  const auto log = attempt != nullptr ? logs.find(attempt->origin.process) : logs.end();
  return log != logs.end() ? log->second : "";
}

Strings Record::never_opened_gpu() const {
  Strings ids;
  for (const auto& [key, suite] : suites) {
    if (suite.summary.never_opened_gpu) ids.push_back(with_copy(key.first, key.second));
  }
  return ids;
}

std::string Record::repeat_command(const CaseFinished& test) const {
  const std::string id = test.id();
  Strings parts{facts.command, id.starts_with('-') ? "./" + id : id};
  Strings numbers;
  for (const std::size_t place : devices_of(test))
    numbers.push_back(gpu.gpus.devices[place].number);
  if (gpu.chosen && !numbers.empty()) parts.insert(parts.end(), {"--gpus", join(numbers, ",")});
  parts.insert(parts.end(), facts.repeat_flags.begin(), facts.repeat_flags.end());
  for (auto& part : parts) part = shell_quote(part);
  return join(parts, " ");
}

}  // namespace kpack
