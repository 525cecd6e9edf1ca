#pragma once

#include <map>
#include <random>
#include <set>

#include "run/scheduler.hpp"

namespace kpack {

enum class Act { pass, skip, fail, crash, exit, hang, fail_once, crash_once };

// Simulates a few programs, chosen by a seed, on workers that finish in any order. On a GPU, a
// failure poisons its process, so that every later case there fails.
class Simulation {
 public:
  explicit Simulation(unsigned seed);
  RunFinished run(SelectionOptions selection, const RunPolicy& policy);

  std::size_t interrupt_after = SIZE_MAX;  // A number of jobs.
  bool time_to_list = true;

  std::map<std::string, Act> acts;  // By id.
  std::map<std::string, CaseFinished> finished;
  std::map<std::string, std::size_t> times_run;
  bool uses_gpu = false;
  bool anything_went_wrong = false;
  std::size_t jobs = 0;

 private:
  struct Program {
    std::vector<Case> cases;
    bool can_stop = false;
  };

  ProcessReport perform(const Job& job);
  Act next_act(const std::string& id);
  static void end_early(const std::string& name, Act act, ProcessReport& report);
  void record(Event event);

  std::mt19937 random_;
  std::vector<SuiteOutline> outlines_;
  std::vector<Program> programs_;
  std::set<std::string> tried_;
  std::set<std::string> closed_;
};

}  // namespace kpack
