#include "sources/suite_settings.hpp"

#include <algorithm>

#include "base/error.hpp"
#include "base/files.hpp"
#include "base/format.hpp"
#include "base/path.hpp"
#include "base/user_input.hpp"
#include "bundle/layout.hpp"
#include "gpu/architecture.hpp"
#include "host/host_check.hpp"

namespace kpack {
namespace {

std::string driver_of(const std::string& platform, const GpuFacts& facts) {
  for (const Accelerator& kind : facts.accelerators) {
    if (kind.name == platform) return kind.device_nodes;
  }
  if (platform == platform::opencl) return "/etc/OpenCL/vendors/*.icd";
  return platform == platform::amd ? "/dev/kfd" : "libcuda.so.1";
}

bool is_for(const SuiteSettings& setting, const Suite& suite, const Inputs& inputs) {
  if (!setting.sources.empty())
    return suite.id == setting.match || suite.id.ends_with("/tests/" + setting.match);
  if (setting.program.empty())
    return matches_glob(setting.match, suite.id) || is_within(suite.id, normal_path(setting.match));
  const auto folder = try_real_path(parent_of(absolute_path(setting.program)));
  return folder &&
         suite.path ==
             join_path(layout::root,
                       relative_path(join_path(*folder, name_of(setting.program)), inputs.root));
}

template <typename T>
void append(std::vector<T>& list, const std::vector<T>& more) {
  list.insert(list.end(), more.begin(), more.end());
}

void apply(const SuiteSettings& setting, Suite& suite) {
  SuiteSetup& setup = suite.setup;
  if (setting.gpus) suite.gpu.asked = setting.gpus;
  if (!setting.platform.empty()) suite.gpu.platforms = {setting.platform};
  if (setting.timeout) setup.timeout = *setting.timeout;
  if (!setting.wrapper.empty()) setup.wrapper = setting.wrapper;
  append(setup.arguments, setting.arguments);
  append(setup.environment, setting.environment);
  append(setup.labels, setting.labels);
  append(setup.judging.skip_codes, setting.skip_codes);
}

// A suite with sets of arguments becomes one for each: "gemm/small" and "gemm/large".
void add_with_sets(const SuiteSettings& setting, const Suite& suite, std::vector<Suite>& suites) {
  if (suite.setup.judging.exit_77_fails) {
    throw Error(sformat("{}: argument_sets cannot be given to {}, which is CTest's", setting.place,
                        suite.id),
                "add tests to CMakeLists.txt");
  }
  for (const auto& [name, arguments] : setting.argument_sets) {
    Suite& copy = suites.emplace_back(suite);
    copy.id = join_path(suite.id, name);
    append(copy.setup.arguments, arguments);
  }
}

}  // namespace

void apply_suite_settings(const std::vector<SuiteSettings>& settings, const Inputs& inputs,
                          Manifest& manifest, Notes& notes) {
  for (const SuiteSettings& setting : settings) {
    NearestMatch nearest(setting.match);
    // --backend or --tests may have left it out.
    bool matched = !setting.sources.empty() || !setting.program.empty();
    std::vector<Suite> suites;
    for (Suite& suite : manifest.suites) {
      nearest.offer(suite.id);
      const bool matches = is_for(setting, suite, inputs);
      matched |= matches;
      if (matches) apply(setting, suite);
      if (matches && !setting.argument_sets.empty()) {
        add_with_sets(setting, suite, suites);
      } else {
        suites.push_back(std::move(suite));
      }
    }
    manifest.suites = std::move(suites);
    if (matched) continue;
    notes.warnings.push_back(sformat("{}: no suite's id matches \"{}\"; {}", setting.place,
                                     setting.match, nearest.hint("kpack inspect shows the ids")));
  }
  for (Suite& suite : manifest.suites) {
    GpuNeed& need = suite.gpu;
    if (need.asked == 0) {
      need.platforms.clear();
    } else if (need.asked && need.platforms.empty()) {
      need.platforms = schedulable_platforms(manifest);
    }
  }
}

void add_driver_needs(Manifest& manifest) {
  auto& needs = manifest.host_needs;
  for (const Suite& suite : manifest.suites) {
    if (suite.gpu.platforms.size() != 1) continue;
    const std::string name = driver_of(suite.gpu.platforms.front(), manifest.gpu);
    if (std::none_of(needs.begin(), needs.end(),
                     [&](const auto& need) { return need.name == name; })) {
      needs.push_back({HostNeed::Kind::driver, name, suite.id});
    }
  }
}

}  // namespace kpack
