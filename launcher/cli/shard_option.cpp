#include <array>

#include "base/error.hpp"
#include "base/format.hpp"
#include "cli/launcher_arguments.hpp"
#include "prepare/launcher_options.hpp"

namespace kpack {
namespace {

// The variables in which a scheduler or CI service gives a job's index and the number of jobs.
struct ShardVariables {
  const char* index;
  const char* count;
  std::size_t first;  // The index of the first job.
};

constexpr std::array<ShardVariables, 3> services{{
    {"CI_NODE_INDEX", "CI_NODE_TOTAL", 1},  // GitLab.
    {"BUILDKITE_PARALLEL_JOB", "BUILDKITE_PARALLEL_JOB_COUNT", 0},
    {"CIRCLE_NODE_INDEX", "CIRCLE_NODE_TOTAL", 0},
}};
// A batch script has SLURM_NTASKS too, though it is one process. Only srun's tasks have this count.
constexpr ShardVariables slurm_step{"SLURM_PROCID", "SLURM_STEP_NUM_TASKS", 0};

std::size_t number(const Environment& environment, const char* name, std::size_t least,
                   std::size_t most) {
  return parse_count(name, environment.get(name).value_or(""), least, most);
}

Shard place_in(const ShardVariables& service, const Environment& environment) {
  const std::size_t count = number(environment, service.count, 1, most_shards);
  return {1 - service.first +
              number(environment, service.index, service.first, service.first + count - 1),
          count};
}

Shard place_in_array(const Environment& environment) {
  constexpr std::size_t largest_id = 4'000'000;
  const std::size_t count = number(environment, "SLURM_ARRAY_TASK_COUNT", 1, most_shards);
  const std::size_t least = number(environment, "SLURM_ARRAY_TASK_MIN", 0, largest_id);
  const std::size_t most = number(environment, "SLURM_ARRAY_TASK_MAX", least, largest_id);
  const std::size_t step = number(environment, "SLURM_ARRAY_TASK_STEP", 1, largest_id);
  const std::size_t own = number(environment, "SLURM_ARRAY_TASK_ID", least, most);
  if (most - least != (count - 1) * step || (own - least) % step != 0) {
    throw usage_error(
        "the ids of this Slurm array are not evenly spaced, so --shard auto cannot number them",
        "give --array a range, such as 1-8, or give --shard I/N");
  }
  return {1 + (own - least) / step, count};
}

// Each job of an array may have several tasks.
Shard place_in_slurm(const Environment& environment) {
  const Shard job = environment.get("SLURM_ARRAY_TASK_ID") ? place_in_array(environment) : Shard{};
  const Shard task =
      environment.get(slurm_step.count) ? place_in(slurm_step, environment) : Shard{};
  return {(job.index - 1) * task.count + task.index, job.count * task.count};
}

// A CI job may run as a single Slurm task. The CI service's variables then give the shard.
std::optional<Shard> find_place(const Environment& environment, std::optional<std::size_t> count) {
  if (const Shard place = place_in_slurm(environment); place.count > 1) return place;
  if (environment.get("JOB_COMPLETION_INDEX")) {
    if (!count) {
      throw usage_error("Kubernetes does not tell a pod how many its job has",
                        "give the job's completions, as in --shard auto/8");
    }
    return Shard{1 + number(environment, "JOB_COMPLETION_INDEX", 0, *count - 1), *count};
  }
  for (const ShardVariables& service : services) {
    if (environment.get(service.index)) return place_in(service, environment);
  }
  for (const char* sign_of_single_job :
       {"SLURM_JOB_ID", "SLURM_ARRAY_TASK_ID", slurm_step.count, "GITLAB_CI", "BUILDKITE"}) {
    if (environment.get(sign_of_single_job)) return Shard{};
  }
  return std::nullopt;
}

Shard auto_shard(const Environment& environment, std::optional<std::size_t> count) {
  const auto place = find_place(environment, count);
  if (!place) {
    throw usage_error(
        "--shard auto found no variable of Slurm, Kubernetes, GitLab, Buildkite or CircleCI",
        "pass them into the container, or give --shard I/N");
  }
  if (count && *count != place->count) {
    throw usage_error(sformat("--shard names {} shards, and this job has {}", *count, place->count),
                      "give just --shard auto");
  }
  return *place;
}

Shard gtest_shard(const Environment& environment) {
  if (!environment.get("GTEST_TOTAL_SHARDS") && !environment.get("GTEST_SHARD_INDEX")) return {};
  Shard shard = place_in({"GTEST_SHARD_INDEX", "GTEST_TOTAL_SHARDS", 0}, environment);
  shard.as_gtest = true;
  return shard;
}

}  // namespace

Shard shard_for(const std::optional<std::string>& typed, const Environment& environment) {
  if (!typed) return gtest_shard(environment);
  const Strings parts = split(*typed, "/");
  const auto count = parts.size() == 2 ? number_in(parts[1], 1, most_shards) : std::nullopt;
  if (typed == "auto" || (count && parts[0] == "auto")) return auto_shard(environment, count);
  const auto index = count ? number_in(parts[0], 1, *count) : std::nullopt;
  if (index) return {*index, *count};
  throw bad_value("--shard", *typed,
                  sformat("give auto, or I/N, as in 2/4: I counts from 1 to N, and N is at most {}",
                          most_shards));
}

}  // namespace kpack
