// Each figure of each result is judged by itself, so that fast hosts cannot hide a slow host. Its
// counterparts are the baseline's figures of the same test, name and unit on like hardware: those
// of the same host and device if there are any, and otherwise all of them.
//
// docs/benchmarks.md gives the method, and the reasons for it.
#include "lab/merge/slowdowns.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdlib>
#include <map>
#include <set>
#include <span>
#include <unordered_set>

#include "base/error.hpp"
#include "base/exit_codes.hpp"
#include "base/format.hpp"

namespace kpack {
namespace {

// With normally distributed noise of a known size, at most this share of the merges without a
// change have any figure beyond its noise.
constexpr double false_alarm_rate = 0.01;

// A figure's test, name, unit, hardware, host and device under --each-gpu.
using Key = std::array<Texts::Id, 6>;
constexpr std::size_t up_to_unit = 3;
constexpr std::size_t up_to_hardware = 4;

Key key_of(const RunResults& run, const RunFigure& figure, Texts& texts) {
  const Result& result = run.results[figure.result];
  return {result.id, figure.name, figure.unit, figure.hardware, texts.add(run.host), result.copy};
}

Key first_of(Key key, std::size_t count) {
  std::ranges::fill(std::span(key).subspan(count), 0);
  return key;
}

// What one figure's counterparts say together.
struct Counterparts {
  Statistics statistics;
  double lowest = 0;
  double highest = 0;
};

class BaselineFigures {
 public:
  BaselineFigures(const std::vector<ParsedRun>& baseline, Texts& texts) {
    for (const ParsedRun& run : baseline) {
      for (const RunFigure& figure : run.results.figures)
        entries_.push_back({key_of(run.results, figure, texts), &figure.now});
    }
    std::ranges::sort(entries_, {}, &Entry::key);
  }

  std::optional<Counterparts> find(const Key& key) {
    if (const auto same_host = matching(key, key.size()); !same_host.empty())
      return combine(same_host);
    const auto like = matching(key, up_to_hardware);
    if (like.empty()) return std::nullopt;
    const auto [entry, is_new] = of_like_hosts_.try_emplace(like.data());
    if (is_new) entry->second = combine(like);
    return entry->second;
  }

 private:
  struct Entry {
    Key key;
    const Statistics* statistics;
  };

  [[nodiscard]] std::span<const Entry> matching(const Key& key, std::size_t count) const {
    const auto start_of = [count](const Entry& entry) { return first_of(entry.key, count); };
    return {std::ranges::lower_bound(entries_, first_of(key, count), {}, start_of),
            std::ranges::upper_bound(entries_, first_of(key, count), {}, start_of)};
  }

  // The spread between the runs is told by their range, so the noise is that of a typical run.
  static Counterparts combine(std::span<const Entry> entries) {
    std::vector<Statistics> parts;
    std::vector<double> noises;
    for (const Entry& entry : entries) {
      parts.push_back(*entry.statistics);
      noises.push_back(entry.statistics->noise);
    }
    const auto [lowest, highest] = std::ranges::minmax(parts, {}, &Statistics::value);
    Counterparts all{pool(parts), lowest.value, highest.value};
    all.statistics.noise = median_of(noises);
    return all;
  }

  std::vector<Entry> entries_;
  std::map<const Entry*, Counterparts> of_like_hosts_;  // By their first entry.
};

// Sets the `before` of `figure`. A figure with a direction becomes steady for now, and its
// margin reaches to the baseline's slowest run.
void match(RunFigure& figure, const std::optional<Counterparts>& earlier) {
  if (earlier) figure.before = earlier->statistics;
  if (!figure.has_direction()) return;
  figure.change = earlier ? FigureChange::steady : FigureChange::unmatched;
  if (!earlier) return;
  const double slowest =
      figure.better == Figure::Better::lower ? earlier->highest : earlier->lowest;
  figure.margin = std::abs(slowest - earlier->statistics.value);
}

// A benchmark runs for as long as its framework likes, so its figures overrule its duration.
void judge(RunResults& run, double errors_allowed, double limit) {
  for (RunFigure& figure : run.figures) {
    if (!figure.was_judged() || !figure.before) continue;
    figure.margin += errors_allowed * std::hypot(figure.now.noise, figure.before->noise);
    if (figure.slowdown() > limit) {
      const bool is_clear = std::abs(figure.now.value - figure.before->value) > figure.margin;
      figure.change = is_clear ? FigureChange::slower : FigureChange::within_noise;
    }
    Result& result = run.results[figure.result];
    if (result.change == Change::slower) result.change = Change::none;
    if (result.change == Change::none && figure.change == FigureChange::slower)
      result.change = Change::slower_figure;
  }
}

// A test that vanished, fails or is skipped is in another list, so only passes count here.
std::vector<VanishedFigure> find_vanished(Merged& all, const std::vector<ParsedRun>& baseline) {
  std::unordered_set<Texts::Id> passed;
  std::set<Key> seen;
  for (const RunResults& run : all.runs) {
    for (const Result& result : run.results) {
      if (result.outcome == Outcome::passed) passed.insert(result.id);
    }
    for (const RunFigure& figure : run.figures)
      seen.insert(first_of(key_of(run, figure, all.texts), up_to_unit));
  }
  std::vector<VanishedFigure> vanished;
  for (const auto& [run, metadata] : baseline) {
    for (const RunFigure& figure : run.figures) {
      const Key key = first_of(key_of(run, figure, all.texts), up_to_unit);
      if (passed.contains(key[0]) && figure.has_direction() && seen.insert(key).second)
        vanished.push_back({key[0], run.host, figure});
    }
  }
  return vanished;
}

void add_hardware(const RunResults& run, const Texts& texts, std::set<std::string>& kinds) {
  for (const RunFigure& figure : run.figures) {
    if (figure.has_direction()) kinds.insert(texts[figure.hardware]);
  }
}

std::string why_nothing_was_judged(const Merged& all, const std::vector<ParsedRun>& baseline) {
  std::set<std::string> now;
  std::set<std::string> before;
  for (const RunResults& run : all.runs) add_hardware(run, all.texts, now);
  for (const ParsedRun& run : baseline) add_hardware(run.results, all.texts, before);
  if (now.empty())
    return "no test that passed gave a time or a rate; run a benchmark, or leave out the flag";
  if (before.empty())
    return "the baseline has no times or rates; make a new baseline with this release of kpack";
  if (std::ranges::any_of(now, [&](const auto& kind) { return before.contains(kind); }))
    return "the baseline has other figures for this hardware; make a baseline of these tests";
  return sformat(
      "the figures are from {}, and the baseline's are from {}; make a baseline on like "
      "hardware",
      some_of({now.begin(), now.end()}), some_of({before.begin(), before.end()}));
}

}  // namespace

double parse_slowdown(const std::string& text) {
  const std::string digits = text.substr(0, text.find_first_not_of("0123456789."));
  char* end = nullptr;
  const double percent = std::strtod(digits.c_str(), &end);
  if (digits.empty() || *end != '\0' || text != digits + "%" || !std::isfinite(percent)) {
    throw usage_error(sformat("--fail-slower takes a percentage, and \"{}\" is not one", text),
                      "write it as in --fail-slower 10%");
  }
  return percent / 100;
}

void compare_figures(Merged& all, const std::vector<ParsedRun>& baseline) {
  BaselineFigures earlier(baseline, all.texts);
  for (RunResults& run : all.runs) {
    for (RunFigure& figure : run.figures) {
      match(figure, earlier.find(key_of(run, figure, all.texts)));
      if (figure.was_judged()) ++all.figures_judged;
    }
  }
  // Among more figures, some stray further by chance. A normal variable exceeds z standard errors
  // with a chance below exp(-z²/2), and Bonferroni's rule shares the rate among the figures.
  const auto count = static_cast<double>(std::max<std::size_t>(all.figures_judged, 1));
  const double errors_allowed = std::sqrt(2 * std::log(count / false_alarm_rate));
  // A slowdown of exactly the limit must not fail by a rounding error.
  for (RunResults& run : all.runs) judge(run, errors_allowed, all.slowdown_limit + 1e-9);
  if (std::ranges::any_of(baseline, [](auto& run) { return !run.results.figures.empty(); }))
    all.vanished_figures = find_vanished(all, baseline);
}

void fail_on_slowdowns(Merged& all, const std::vector<ParsedRun>& baseline) {
  std::size_t slower = 0;
  for (const RunResults& run : all.runs) {
    slower += static_cast<std::size_t>(
        std::ranges::count(run.figures, FigureChange::slower, &RunFigure::change));
  }
  if (slower == 0 && all.figures_judged > 0) return;
  if (all.problems.empty()) all.speed_verdict = slower > 0 ? "Too slow" : "Speed not judged";
  all.problems.push_back(
      slower > 0 ? sformat("{} more than {:g}% slower than the baseline",
                           count_of(slower, "figure") + (slower == 1 ? " is" : " are"),
                           100 * all.slowdown_limit)
                 : "--fail-slower could compare nothing: " + why_nothing_was_judged(all, baseline));
  all.exit_code = exit_code::failure;
}

}  // namespace kpack
