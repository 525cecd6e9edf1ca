#include <algorithm>
#include <iterator>

#include "base/error.hpp"
#include "base/exit_codes.hpp"
#include "base/files.hpp"
#include "base/format.hpp"
#include "commands/commands.hpp"
#include "host/pruned_gpus.hpp"
#include "host/requirements.hpp"
#include "prepare/target.hpp"
#include "prepare/unpacked.hpp"
#include "process/spawn.hpp"
#include "report/doctor.hpp"

namespace kpack {
namespace {

void check_cache(const Bundle& bundle, const Host& host, bool no_cache, Diagnosis& diagnosis) {
  try {
    const auto workspace = unpack_probe(bundle, host, no_cache);
    const std::string& path = workspace->cache().path;
    const std::uint64_t needed = workspace->bytes_not_cached();
    const auto free = free_space(path);
    diagnosis.cache = sformat("{}, with {} free; about {} to unpack", parent_of(path),
                              free ? human_size(*free) : "an unknown amount", human_size(needed));
    if (free && *free < needed) {
      diagnosis.doubts.push_back({"the cache lacks room, so a run will look for another place",
                                  "set KPACK_CACHE_DIR to choose one"});
    }
  } catch (const Error& error) {
    if (error.fault() == Fault::damaged) throw;
    diagnosis.obstacles.push_back({error.what(), error.hint()});
  }
}

// Only a test that compiles needs these programs, so their lack is no obstacle.
void check_compilers(const PythonFacts& python, Diagnosis& diagnosis) {
  for (const auto& [program, feature] : python.unpacked_compilers) {
    if (find_program(program, Environment::inherited())) continue;
    diagnosis.doubts.push_back(
        {sformat("{} would lack {}, which is neither packed nor on this host", feature, program),
         sformat("if a test uses that, pack with --tool {}", program)});
  }
}

// A run does without a device that is out of service, if it can. But a run tries no kernel, so it
// would use a device on which the kernel failed.
void check_devices(bool on_each, const Diagnosis& diagnosis, HostCheck& check) {
  const Gpus& gpus = diagnosis.gpus;
  const Claim least = on_each ? Claim{check.usable, all_gpus} : check.least();
  const bool has_too_few = gpus.in_service(check.usable).size() < least.count();
  for (const std::size_t place : check.usable) {
    const Device& device = gpus.devices[place];
    const auto trial = diagnosis.kernels.find(place);
    const Diagnostic fault{device.describe_fault(),
                           "have it mended, and until then leave it out of the visible devices"};
    if (!device.fault.empty() && !has_too_few) check.doubts.push_back(fault);
    if (check.obstacle) continue;
    if (!device.fault.empty() && has_too_few) check.obstacle = fault;
    if (trial == diagnosis.kernels.end() || !trial->second.was_tried) continue;
    if (const auto& trouble = trial->second.trouble) {
      check.obstacle = {sformat("a tiny kernel fails on {}: {}", device.label(), trouble->problem),
                        trouble->remedy + "; or choose other GPUs with --gpus"};
    }
  }
}

}  // namespace

int run_doctor(const Bundle& bundle, const LauncherOptions& options) {
  const Manifest& manifest = bundle.manifest();
  Target target(bundle, options);
  Diagnosis diagnosis{.host = target.host(),
                      .gpus = target.gpus(),
                      .libc = describe_libc(manifest, target.host()),
                      .libraries = library_sources(manifest, target.host()),
                      .allow_no_gpu = options.gpu.allow_none};
  check_cache(bundle, target.host(), options.no_cache, diagnosis);
  check_compilers(manifest.python, diagnosis);
  target.find_devices(target.every_platform());
  for (auto& warning : target.watch_health().finish_first_reading([] { return true; }))
    diagnosis.warnings.push_back(std::move(warning));
  diagnosis.kernels = target.try_kernels();
  const auto unlisted_gpu = find_unlisted_gpu(manifest.gpu, target.gpus());
  const HostChecker checker = target.checker();
  for (const Suite& suite : manifest.suites) {
    HostCheck check = checker.check(suite);
    if (unlisted_gpu) check.obstacle = unlisted_gpu;
    check_devices(options.gpu.each, diagnosis, check);
    diagnosis.suites.push_back({suite.id, check});
    std::ranges::copy(check.platforms, std::back_inserter(diagnosis.platforms));
  }
  if (const auto shortage = checker.shortage()) diagnosis.obstacles.push_back(*shortage);
  for (auto& doubt : checker.doubts_of_kernels()) diagnosis.doubts.push_back(std::move(doubt));
  options.doctor_as_json ? print_diagnosis_as_json(diagnosis) : print_diagnosis(diagnosis);
  return diagnosis.can_run() ? exit_code::success : exit_code::cannot_run;
}

}  // namespace kpack
