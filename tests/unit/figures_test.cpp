#include "report/figures.hpp"

#include <gtest/gtest.h>

#include <cmath>
#include <random>

#include "base/format.hpp"
#include "lab/merge/slowdowns.hpp"
#include "report/record.hpp"

namespace kpack {
namespace {

using Better = Figure::Better;

std::string read(const std::string& name, const std::string& value) {
  const auto figure = figure_from({name, value});
  if (!figure) return "none";
  const char* direction = figure->better == Better::lower ? " lower" : " higher";
  return sformat("{:g} [{}]{}", figure->value, figure->unit,
                 figure->better == Better::unknown ? "" : direction);
}

TEST(PropertyFigures, TheValueGivesTheUnit) {
  EXPECT_EQ(read("a", " 12.5 GB/s\n"), "1.25e+10 [B/s] higher");
  EXPECT_EQ(read("a", "2KiB/ms"), "2.048e+06 [B/s] higher");
  EXPECT_EQ(read("a_ms", "3µs"), "3e-06 [s] lower");
  EXPECT_EQ(read("a", "4 ms/token"), "0.004 [s/token] lower");
  EXPECT_EQ(read("a", "1e3 TFLOPS"), "1e+15 [FLOP/s] higher");
  EXPECT_EQ(read("a", "600 GFLOP/s"), "6e+11 [FLOP/s] higher");
  EXPECT_EQ(read("a", "97%"), "97 [%]");
  EXPECT_EQ(read("a", "-3 errors"), "-3 [errors]");
  EXPECT_EQ(read("a", "3 MB"), "3e+06 [B]");
}

TEST(PropertyFigures, TheNameGivesTheUnit) {
  for (const char* name :
       {"time_ms", "copyTimeMs", "Time (ms)", "step.milliseconds", "time_per_step_ms"})
    EXPECT_EQ(read(name, "5"), "0.005 [s] lower") << name;
  for (const char* name : {"tokens_per_second", "tokens/s", "tokensPerSec",
                           "tokens_per_second_per_gpu", "tokens_per_gpu_per_s"})
    EXPECT_EQ(read(name, "5"), "5 [tokens/s] higher") << name;
  EXPECT_EQ(read("copy_GiB_s", "5"), "5 [gib/s] higher");
  EXPECT_EQ(read("ms_per_step", "5"), "0.005 [s/step] lower");
  EXPECT_EQ(read("elapsed_s", "5"), "5 [s] lower");
  EXPECT_EQ(read("gflops", "5"), "5 [gflops] higher");
}

TEST(PropertyFigures, ANameThatCanBeReadInTwoWaysGivesNoDirection) {
  for (const char* name : {"tokens_s", "img_sec", "time_min", "flops", "items", "time", "", "per",
                           "ops_second", "tokens_per_gpu_second", "tokens_per_wall_sec"})
    EXPECT_EQ(read(name, "5"), "5 []") << name;
}

TEST(PropertyFigures, OtherTextIsNoFigure) {
  for (const char* value : {"", "-", "nan", "inf", "0x10", "1e999", "1.2.3", "3fa9c1d", "1,000",
                            "2026-01-31", "3 of 4", "1/2", "12:30", "fast"})
    EXPECT_EQ(read("time_ms", value), "none") << value;
}

TEST(Figures, AreShownWithAPrefix) {
  EXPECT_EQ(describe_quantity(1.25e-3, "s"), "1.25 ms");
  EXPECT_EQ(describe_quantity(2e-10, "s"), "0.2 ns");
  EXPECT_EQ(describe_quantity(1.25e10, "B/s"), "12.5 GB/s");
  EXPECT_EQ(describe_quantity(3.2e6, "items/s"), "3.2M items/s");
  EXPECT_EQ(describe_quantity(4096, ""), "4096");
  EXPECT_EQ(describe_statistics({2, 0.1, 0, 5}, "s"), "2 s ± 5.0%");
  EXPECT_EQ(describe_statistics({0, 0, 0, 5}, ""), "0 ± 0");
}

TEST(Figures, APoolHasTheDeviationOfAllSamples) {
  // The samples are 1, 2, 3 and 5, 6, 7.
  const Statistics all = pool({{2, 1, 0, 3}, {6, 1, 0, 3}});
  EXPECT_EQ(all.value, 4);
  EXPECT_EQ(all.samples, 6);
  EXPECT_DOUBLE_EQ(all.deviation, std::sqrt(28.0 / 5));
  EXPECT_EQ(pool({{0.1}, {0.1}, {0.1}}).deviation, 0);
}

TEST(Figures, OneDisturbedRoundInFiveAddsLittleNoise) {
  const Statistics all = pool({{100}, {101}, {900}, {99}, {100}});
  EXPECT_EQ(all.value, 100);
  EXPECT_LT(all.noise, 1);
  EXPECT_GT(pool({{100}, {130}, {160}, {70}, {100}}).noise, 10);
}

TEST(Figures, RoundsOnOtherModelsStayApart) {
  Record record({});
  record.gpu.gpus.devices.resize(3);
  record.gpu.gpus.devices[1].name = "other";
  CaseFinished test;
  for (std::size_t device = 0; device < 3; ++device) {
    Attempt& attempt = test.attempts.emplace_back();
    attempt.result.outcome = Outcome::passed;
    attempt.result.details.figures = {{"t", "s", 1}, {"broken", "s", NAN}};
    attempt.origin.devices = {device};
  }
  const std::vector<TestFigure> figures = figures_of(test, record);
  ASSERT_EQ(figures.size(), 2);
  EXPECT_EQ(figures[0].statistics.samples, 2);
  EXPECT_EQ(figures[1].devices, std::vector<std::size_t>{1});
}

TEST(Figures, HardwareIsTheGpusThatWereUsedOrElseTheCpu) {
  RunResults run{.host = "a", .cpu_model = "Xeon"};
  EXPECT_EQ(describe_hardware(run, {}, true), "the GPUs of a");
  run.devices = {{"", "big", "x1"}, {"", "big", "x1"}, {"", "small", ""}};
  EXPECT_EQ(describe_hardware(run, {}, false), "Xeon");
  EXPECT_EQ(describe_hardware(run, {1}, true), "big (x1)");
  EXPECT_EQ(describe_hardware(run, {1}, false), "big (x1) + Xeon");
  EXPECT_EQ(describe_hardware(run, {}, true), "2 × big (x1) + small");
  run.cpu_model = "";
  EXPECT_EQ(describe_hardware(run, {}, false), "the CPU of a");
}

class Baseline : public testing::Test {
 protected:
  // A run with a test for each of `values`.
  RunResults run_of(const std::string& host, const std::vector<Statistics>& values,
                    Better better = Better::lower) {
    RunResults run{.host = host};
    for (const Statistics& value : values) {
      const auto place = static_cast<std::uint32_t>(run.results.size());
      const Texts::Id id = all.texts.add(std::to_string(place));
      run.results.push_back({.id = id, .name = id, .outcome = Outcome::passed});
      run.figures.push_back({.result = place, .better = better, .now = value});
    }
    return run;
  }

  FigureChange change_of(RunResults now, const std::vector<RunResults>& before) {
    std::vector<ParsedRun> baseline;
    baseline.reserve(before.size());
    for (const RunResults& run : before) baseline.push_back({run});
    all.runs = {std::move(now)};
    all.metadata.resize(1);
    all.figures_judged = 0;
    compare_with_baseline(all, baseline);
    compare_figures(all, baseline);
    return std::ranges::max(all.runs[0].figures, {}, &RunFigure::change).change;
  }

  FigureChange change_of(Statistics now, Statistics before, Better better = Better::lower) {
    return change_of(run_of("a", {now}, better), {run_of("a", {before}, better)});
  }

  Merged all;
};

TEST_F(Baseline, ASlowdownMustExceedTheLimitAndTheNoiseOfBothSides) {
  EXPECT_EQ(change_of({1.1}, {1}), FigureChange::steady);
  EXPECT_EQ(change_of({1.12, 0, 0.01}, {1, 0, 0.01}), FigureChange::slower);
  EXPECT_EQ(change_of({1.3, 0, 0.2}, {1}), FigureChange::within_noise);
  EXPECT_EQ(change_of({1.3}, {1, 0, 0.2}), FigureChange::within_noise);
  EXPECT_EQ(change_of({0.5}, {1}), FigureChange::steady);
}

TEST_F(Baseline, ARateIsSlowerWhenItFalls) {
  EXPECT_EQ(change_of({1}, {1.3}, Better::higher), FigureChange::slower);
  EXPECT_EQ(change_of({0}, {1}, Better::higher), FigureChange::slower);
  EXPECT_EQ(change_of({2}, {1}, Better::higher), FigureChange::steady);
  EXPECT_EQ(change_of({2}, {1}, Better::unknown), FigureChange::none);
}

TEST_F(Baseline, AHostIsComparedWithItselfOrElseWithTheRangeOfLikeHosts) {
  const std::vector before{run_of("a", {{100}}), run_of("b", {{100}}), run_of("c", {{120}})};
  EXPECT_EQ(change_of(run_of("a", {{118}}), before), FigureChange::slower);
  EXPECT_EQ(change_of(run_of("c", {{125}}), before), FigureChange::steady);
  EXPECT_EQ(change_of(run_of("new", {{118}}), before), FigureChange::within_noise);
  EXPECT_EQ(change_of(run_of("new", {{130}}), before), FigureChange::slower);
}

TEST_F(Baseline, FiguresOverruleATestsDuration) {
  RunResults now = run_of("a", {{1}, {2}});
  now.results[0].seconds = 9;
  change_of(now, {run_of("a", {{1}, {1}})});
  EXPECT_EQ(all.runs[0].results[0].change, Change::none);
  EXPECT_EQ(all.runs[0].results[1].change, Change::slower_figure);
}

TEST_F(Baseline, ALineSaysIfOnlyTheWaitingGrew) {
  const auto benchmark = [&](double real_time, double cpu_time) {
    RunResults run = run_of("a", {{real_time}, {cpu_time}});
    run.figures[0].name = all.texts.add("real_time");
    run.figures[1].name = all.texts.add("cpu_time");
    run.figures[1].result = 0;
    return run;
  };
  const auto line_for = [&](double cpu_time) {
    change_of(benchmark(2, cpu_time), {benchmark(1, 1)});
    return Summary(all).figure_sections.at(0).figures.at(0).line(all.texts);
  };
  EXPECT_TRUE(contains(line_for(1), "the machine was busy"));
  EXPECT_FALSE(contains(line_for(1.5), "the machine was busy"));
}

// Each run has 200 benchmarks of five samples, whose deviation is 4%.
TEST_F(Baseline, ManyNoisyFiguresRaiseNoFalseAlarmAndHideNoSlowdown) {
  std::mt19937 random(1);
  std::normal_distribution<double> sample(1, 0.04);
  const auto measure = [&](double cost_of_first) {
    std::vector<Statistics> values(200);
    for (Statistics& value : values) {
      const double cost = &value == values.data() ? cost_of_first : 1;
      std::vector<Statistics> samples(5);
      for (Statistics& one : samples) one.value = cost * sample(random);
      const Statistics five = pool(samples);
      value = statistics_of({.value = five.value, .deviation = five.deviation, .samples = 5});
    }
    return run_of("a", values);
  };
  int false_alarms = 0;
  int found = 0;
  for (int trial = 0; trial < 100; ++trial) {
    const std::vector before{measure(1)};
    if (change_of(measure(1), before) == FigureChange::slower) ++false_alarms;
    if (change_of(measure(1.3), before) == FigureChange::slower) ++found;
  }
  EXPECT_LE(false_alarms, 1);
  EXPECT_GE(found, 95);
}

TEST_F(Baseline, TestsOutsideAPartHaveNeitherVanishedNorNewlyFailed) {
  RunResults two = run_of("a", {{1}, {1}});
  RunResults one = run_of("a", {{1}});
  one.part = "-k 0";
  change_of(one, {two});
  EXPECT_TRUE(all.vanished.empty());
  two.results[1].outcome = Outcome::failed;
  change_of(two, {one});
  EXPECT_EQ(all.runs[0].results[1].change, Change::none);

  two.part = one.part;
  change_of(one, {two});
  EXPECT_EQ(all.vanished.size(), 1);
  change_of(two, {one});
  EXPECT_EQ(all.runs[0].results[1].change, Change::newly_fails);
}

}  // namespace
}  // namespace kpack
