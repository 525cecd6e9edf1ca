#include "doctor.hpp"

#include <sys/statvfs.h>

#include "base/error.hpp"
#include "base/exit_codes.hpp"
#include "base/format.hpp"
#include "host/library_choice.hpp"
#include "report/doctor.hpp"
#include "target.hpp"
#include "unpacked.hpp"

namespace kpack {
namespace {

Strings describe_libc(const Manifest& manifest, const Host& host) {
  Strings lines;
  for (const LibrarySet& set : manifest.library_sets) {
    const std::string line =
        choose_libraries(set, host).host_glibc
            ? sformat("the host's glibc {}, which is newer than the packed {}", host.glibc_version,
                      set.glibc_version)
            : sformat("the packed glibc {}; the host has {}", set.glibc_version,
                      host.glibc_version.empty() ? "none" : host.glibc_version);
    if (!holds(lines, line)) lines.push_back(line);
  }
  return lines;
}

void check_cache(const Bundle& bundle, const Host& host, Diagnosis& diagnosis) {
  try {
    const auto workspace = unpack_probe(bundle, host);
    const std::string& path = workspace->cache().path;
    const std::uint64_t needed = workspace->bytes_not_cached();
    struct statvfs volume {};
    const bool tells = statvfs(path.c_str(), &volume) == 0 && volume.f_blocks != 0;
    const std::uint64_t free = volume.f_bavail * volume.f_frsize;
    diagnosis.cache = sformat("{}, with {} free; about {} to unpack", parent_of(path),
                              tells ? human_size(free) : "an unknown amount", human_size(needed));
    if (tells && free < needed) {
      diagnosis.doubts.push_back({"the cache lacks room, so a run will look for another place",
                                  "set KPACK_CACHE_DIR to choose one"});
    }
  } catch (const Error& error) {
    if (error.fault() == Fault::damaged) throw;
    diagnosis.obstacles.push_back({error.what(), error.hint()});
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
  check_cache(bundle, target.host(), diagnosis);
  target.find_devices(target.every_platform());
  const Examiner examiner = target.examiner();
  for (const Suite& suite : manifest.suites) {
    const Checkup& checkup =
        diagnosis.suites.emplace_back(Diagnosis::OfSuite{suite.id, examiner.check(suite)}).checkup;
    diagnosis.platforms.insert(diagnosis.platforms.end(), checkup.platforms.begin(),
                               checkup.platforms.end());
  }
  if (const auto shortage = examiner.shortage()) diagnosis.obstacles.push_back(*shortage);
  for (auto& doubt : examiner.doubts_of_kernels()) diagnosis.doubts.push_back(std::move(doubt));
  if (options.doctor_as_json) {
    print_diagnosis_as_json(diagnosis);
  } else {
    print_diagnosis(diagnosis);
  }
  return diagnosis.can_run() ? exit_code::success : exit_code::cannot_run;
}

}  // namespace kpack
