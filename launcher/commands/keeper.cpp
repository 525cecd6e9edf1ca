#include "commands/keeper.hpp"

#include <algorithm>
#include <csignal>
#include <iterator>

#include "base/files.hpp"
#include "base/sparse.hpp"
#include "prepare/cores.hpp"

namespace kpack {
namespace {

constexpr const char* shelf_of_no_test = "other-files";
constexpr std::size_t most_listed = 100;  // After these, a result lists the folder of the rest.

// Whether the process's end is itself a fault, whatever its cases did.
bool has_ended_badly(const Job& job, const ProcessReport& report) {
  if (report.ending.kind == Ending::Kind::stopped) return false;
  const auto* finished = std::get_if<Finished>(&report.framework_end);
  if (finished == nullptr) return report.running() != nullptr || !asks_to_skip(report);
  return !job.request.lists() && !finished->exit_code_explained && !report.ending.exited_with(0);
}

bool has_failed_result(const ProcessReport& report) {
  return std::ranges::any_of(report.results, is_failure, &CaseResult::outcome);
}

// Whether ProcessReport::details will be shown with one case, rather than with the whole program.
bool will_blame_a_case(const ProcessReport& report) {
  return report.running() != nullptr || has_failed_result(report);
}

// Whether the process's last files count as those of its `last` case. A wrapper may write after it.
bool is_blamed_to_the_end(const CaseResult& last, const ProcessReport& report) {
  return !report.exit_code_is_foreign && (&last == report.running() || is_failure(last.outcome));
}

// The cases that began in the process, in order.
std::vector<CaseResult*> cases_run(const SuiteOutline& suite, ProcessReport& report) {
  std::vector<CaseResult*> cases;
  for (CaseResult& result : report.results) {
    const bool is_case = !result.name.empty() || !suite.framework->has_cases;
    if (is_case && result.began && result.outcome != Outcome::not_run) cases.push_back(&result);
  }
  if (auto* end = std::get_if<EndedInCase>(&report.framework_end)) cases.push_back(&end->running);
  return cases;
}

void add_to_list(Strings& files, const std::string& path, const KeptFolder::Shelf& shelf) {
  const std::string& shown = files.size() < most_listed || shelf.path.empty() ? path : shelf.path;
  if (!contains(files, shown)) files.push_back(shown);
}

}  // namespace

Keeper::Keeper(const Bundle& bundle, const Unpacked& unpacked, const LauncherOptions& options,
               const RunPlan& plan, EventSink sink)
    : unpacked_(unpacked),
      options_(options),
      plan_(plan),
      sink_(std::move(sink)),
      copier_(bundle, unpacked, options) {}

void Keeper::begin(const Job& job, const std::string& folder) {
  const SuiteOutline& suite = plan_.outlines()[job.suite];
  const Cases& cases = job.request.cases;
  Lifetime& lifetime = timeline_.add(
      job.origin.worker, {.process = job.origin.process,
                          .title = cases.size() == 1 ? suite.id_of(*cases[0]) : suite.id,
                          .began = unpacked_.clock.now()});
  processes_.emplace(
      lifetime.process,
      Process{lifetime, {plan_.suite_at(job.suite), unpacked_, folder, lifetime.began}});
}

void Keeper::read(const Job& job, std::string_view output, Session& session) {
  processes_.at(job.origin.process).declared.read(output, session);
}

void Keeper::poll(const Job& job, const std::function<Position()>& look) {
  const std::int64_t before = unpacked_.clock.now();
  const Position position = look();
  if (position.current_case.empty() || job.request.cases.size() == 1) return;
  auto& sightings = processes_.at(job.origin.process).lifetime.sightings;
  if (!sightings.empty() && sightings.back().number == position.cases_begun) {
    sightings.back().last = before;
  } else {
    sightings.push_back(
        {position.current_case, position.cases_begun, unpacked_.clock.now(), before});
  }
}

void Keeper::end(const Job& job, pid_t child) {
  Lifetime& lifetime = processes_.at(job.origin.process).lifetime;
  lifetime.ended = unpacked_.clock.now();
  lifetime.child = child;
}

void Keeper::complete(const Job& job, ProcessReport& report, const Pause& pause) {
  Process& process = processes_.at(job.origin.process);
  Lifetime& lifetime = process.lifetime;
  const std::vector<CaseResult*> cases = cases_run(plan_.outlines()[job.suite], report);
  if (cases.size() == 1) {
    if (job.request.cases.size() != 1) lifetime.title = test_id(lifetime.title, cases[0]->name);
    lifetime.sightings.clear();
  } else if (!cases.empty() && !lifetime.sightings.empty() &&
             lifetime.sightings.back().name == cases.back()->name &&
             is_blamed_to_the_end(*cases.back(), report)) {
    lifetime.sightings.back().last = lifetime.ended + 1;
  }
  std::ranges::move(process.files, std::back_inserter(backlog_));

  const bool is_list = job.request.lists();
  const bool ended_badly = has_ended_badly(job, report);
  const bool must_look =
      ended_badly || has_failed_result(report) || (!options_.wrapper.empty() && !is_list);
  // This comes before any copy, which may itself change the folder of --output-dir.
  const bool has_output = must_look && has_output_dir_changed(lifetime.began);
  if (!is_list && !process.declared.empty()) add_declared_details(job, cases, report, pause);
  if (must_look) {
    keep_for(lifetime, cases, report, pause);
    report.may_have_written = has_output || copier_.written().last_change() >= lifetime.began;
  }
  // A case may pass and its process then fail, as for a leak. Both results get the details.
  if (ended_badly && !will_blame_a_case(report) && cases.size() == 1) {
    const Details& details = cases[0]->details;
    report.details.properties = details.properties;
    std::ranges::copy(details.files, std::back_inserter(report.details.files));
  }
  processes_.erase(lifetime.process);
}

void Keeper::add_declared_details(const Job& job, const std::vector<CaseResult*>& cases,
                                  ProcessReport& report, const Pause& pause) {
  const Process& process = processes_.at(job.origin.process);
  const Lifetime* owner = &process.lifetime;
  const bool ended_badly = has_ended_badly(job, report);
  const auto shelf = [&](const std::string& name) {
    return [this, owner, name] { return std::ref(shelf_for(owner, name)); };
  };
  std::vector<DeclaredDetails::Target> targets;
  for (CaseResult* result : cases) {
    const bool is_alone = cases.size() == 1;
    const std::string name = is_alone ? "" : result->name;
    const bool has_failed =
        is_failure(result->outcome) || (ended_badly && (is_alone || result == report.running()));
    targets.push_back(
        {test_id(owner->title, name), result->name, &result->details, has_failed, shelf(name)});
  }
  if (targets.empty() && !ended_badly) return;
  if (targets.empty()) targets.push_back({owner->title, "", &report.details, true, shelf("")});
  process.declared.apply(targets, copier_, pause);
}

// Finds the owners of `files` and of the backlog. Returns the files to keep now, the smallest
// first, so that a bound drops as few as possible. Those of another unfinished process wait for its
// end.
std::vector<Keeper::Claim> Keeper::sort_out(std::vector<WrittenFile> files,
                                            const Lifetime* current) {
  has_looked_ = true;
  std::ranges::move(std::exchange(backlog_, {}), std::back_inserter(files));
  std::vector<Claim> claims;
  for (WrittenFile& file : files) {
    const auto alive = timeline_.alive_at(changed_at(file.status));
    Claim claim{std::move(file), alive.size() == 1 ? alive[0] : nullptr};
    const auto parent = S_ISREG(claim.file.status.st_mode)
                            ? parent_in_core(copier_.written().path_of(claim.file.entry))
                            : std::nullopt;
    // The runner's child is the test program's parent. Its id is recorded when it ends.
    const bool has_parent_alive = parent && *parent > 0 && kill(*parent, 0) == 0;
    for (const Lifetime* each : alive) {
      if (parent == each->child) claim = {std::move(claim.file), each, true};
      if (has_parent_alive && !claim.is_own_core && each->child == 0) claim.owner = each;
    }
    const auto unfinished = claim.owner != nullptr && claim.owner != current
                                ? processes_.find(claim.owner->process)
                                : processes_.end();
    if (unfinished != processes_.end()) {
      unfinished->second.files.push_back(std::move(claim.file));
    } else {
      claims.push_back(std::move(claim));
    }
  }
  std::ranges::stable_sort(claims, {},
                           [](const Claim& claim) { return room_for_copy(claim.file.status); });
  return claims;
}

void Keeper::keep_for(const Lifetime& current, const std::vector<CaseResult*>& cases,
                      ProcessReport& report, const Pause& pause) {
  std::map<std::string_view, CaseResult*> by_name;
  for (CaseResult* result : cases) by_name.emplace(result->name, result);
  const bool case_failed = will_blame_a_case(report);
  for (const Claim& claim : sort_out(copier_.written().look(), &current)) {
    const bool is_own = claim.owner == &current;
    if (TreeCopier::is_in_output_dir(claim.file) && !(is_own && case_failed)) continue;
    KeptFolder::Shelf& shelf = shelf_for(claim);
    const auto path = copier_.keep(claim.file, shelf, pause);
    if (!path || !is_own) continue;
    const auto named = by_name.find(current.case_at(changed_at(claim.file.status)));
    if (claim.is_own_core) {
      report.details.files.push_back(*path);
    } else if (cases.size() == 1 || named != by_name.end()) {
      add_to_list((cases.size() == 1 ? cases[0] : named->second)->details.files, *path, shelf);
    } else if (!case_failed) {
      add_to_list(report.details.files, *path, shelf);
    }
  }
}

KeptFolder::Shelf& Keeper::shelf_for(const Lifetime* owner, const std::string& name) {
  const std::string title = owner != nullptr ? test_id(owner->title, name) : shelf_of_no_test;
  return shelves_.try_emplace({owner, name}, KeptFolder::Shelf{title}).first->second;
}

KeptFolder::Shelf& Keeper::shelf_for(const Claim& claim) {
  const std::int64_t time = changed_at(claim.file.status);
  return shelf_for(claim.owner, claim.owner != nullptr ? claim.owner->case_at(time) : "");
}

// That folder is the tests' KPACK_OUTPUT_DIR. It may be large and shared, so it is not searched.
bool Keeper::has_output_dir_changed(std::int64_t since) const {
  const auto status = status_of(options_.output_folder.value_or(""));
  return status && changed_at(*status) >= since;
}

void Keeper::finish(RunFinished& summary, const Pause& pause) {
  if (has_looked_ || summary.exit_code() == exit_code::failure) {
    for (const Claim& claim : sort_out(copier_.written().look_everywhere(), nullptr)) {
      if (!TreeCopier::is_in_output_dir(claim.file))
        copier_.keep(claim.file, shelf_for(claim), pause);
    }
  }
  KeptFolder& folder = copier_.folder();
  for (auto& warning : folder.close()) sink_(Warning{std::move(warning)});
  if (folder.count() > 0) summary.kept = {folder.path(), folder.count(), folder.bytes()};
}

}  // namespace kpack
