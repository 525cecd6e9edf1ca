#include "report/doctor.hpp"

#include <algorithm>

#include "base/format.hpp"
#include "report/contents.hpp"
#include "report/gpu_json.hpp"
#include "report/gpu_text.hpp"
#include "report/terminal.hpp"

namespace kpack {
namespace {

using nlohmann::json;

struct Verdict {
  std::string_view word;  // As in the JSON.
  std::vector<Diagnostic> troubles;
};

Verdict verdict_on(const HostCheck& checkup, bool allow_no_gpu) {
  Verdict verdict{"runs", checkup.doubts};
  const auto rule = [&](std::string_view word, const Diagnostic& trouble) {
    verdict.word = word;
    verdict.troubles.insert(verdict.troubles.begin(), trouble);
  };
  if (!checkup.doubts.empty()) verdict.word = "may_fail";
  if (checkup.no_gpu && !allow_no_gpu) {
    rule("cannot_run", *checkup.no_gpu);
  } else if (!checkup.reason_to_skip.empty()) {
    rule("skips", {checkup.reason_to_skip, "run it where there are more"});
  } else if (checkup.no_gpu) {
    rule("runs_without_gpu", *checkup.no_gpu);
  }
  if (checkup.obstacle) rule("cannot_run", *checkup.obstacle);
  // A run tries it all the same, since ld.so may know a place that we do not.
  if (checkup.lacks_libraries) verdict.word = "cannot_run";
  return verdict;
}

Strings describe_gpus(const Diagnosis& diagnosis) {
  Strings lines = describe_devices(diagnosis.gpus);
  for (const Platform& platform : diagnosis.gpus.platforms) {
    if (!platform.is_installed && !contains(diagnosis.platforms, platform.name)) continue;
    const std::string driver = describe_driver(platform);
    if (platform.trouble) {
      lines.push_back(platform.trouble->problem + (driver.empty() ? "" : sformat(" [{}]", driver)));
    } else if (platform.variable.empty()) {
      lines.push_back("OpenCL: " + driver);
    }
  }
  lines.insert(lines.end(), diagnosis.gpus.warnings.begin(), diagnosis.gpus.warnings.end());
  if (lines.empty()) lines.emplace_back("none was found");
  return lines;
}

// Suites of one verdict share a line, so that hundreds fit on a screen.
Strings describe_suites(const Diagnosis& diagnosis) {
  std::map<Strings, Strings> groups;
  for (const auto& [id, checkup] : diagnosis.suites) {
    const Verdict verdict = verdict_on(checkup, diagnosis.allow_no_gpu);
    Strings text{
        verdict.word == "runs"
            ? "can run"
            : replace_all(replace_all(std::string(verdict.word), "_", " "), "gpu", "a GPU")};
    for (const Diagnostic& trouble : verdict.troubles) {
      text.push_back("  " + trouble.problem);
      text.push_back("  hint: " + trouble.remedy);
    }
    groups[text].push_back(id);
  }
  Strings lines;
  for (const auto& [text, ids] : groups) {
    lines.push_back(sformat("{}: {}", text.front(), some_of(ids)));
    lines.insert(lines.end(), text.begin() + 1, text.end());
  }
  return lines;
}

json troubles_as_json(const std::vector<Diagnostic>& troubles) {
  json array = json::array();
  for (const Diagnostic& trouble : troubles) {
    json& object = array.emplace_back();
    object["problem"] = printable(trouble.problem);
    object["remedy"] = printable(trouble.remedy);
  }
  return array;
}

}  // namespace

bool Diagnosis::can_run() const {
  return obstacles.empty() && std::none_of(suites.begin(), suites.end(), [&](const OfSuite& suite) {
           return verdict_on(suite.checkup, allow_no_gpu).word == "cannot_run";
         });
}

void print_diagnosis(const Diagnosis& diagnosis) {
  const Host& host = diagnosis.host;
  print_line(sformat("{}: Linux {} on {}", host.name, host.kernel, host.machine));
  print_topic("GPUs", describe_gpus(diagnosis));
  print_topic("libc", diagnosis.libc);
  if (!diagnosis.cache.empty()) print_topic("cache", {diagnosis.cache});
  Strings libraries;
  for (const auto& [name, path, version, has_fallback] : diagnosis.libraries) {
    const std::string missing =
        has_fallback ? "the packed one, as this host has none" : "not found";
    libraries.push_back(sformat("{}: {}{}", name, path.empty() ? missing : path,
                                version.empty() ? "" : sformat(" ({})", version)));
  }
  print_topic("libraries", libraries);
  print_topic("suites", describe_suites(diagnosis));
  for (const Diagnostic& trouble : diagnosis.doubts) print_topic("doubt", {describe(trouble)});
  for (const Diagnostic& trouble : diagnosis.obstacles)
    print_topic("obstacle", {describe(trouble)});
  print_line(diagnosis.can_run() ? "this host can run the tests"
                                 : "this host cannot run all the tests");
}

void print_diagnosis_as_json(const Diagnosis& diagnosis) {
  json top;
  top["format"] = "kpack-doctor";
  top["version"] = 1;
  top["can_run"] = diagnosis.can_run();
  top["host"]["name"] = printable(diagnosis.host.name);
  top["host"]["kernel"] = printable(diagnosis.host.kernel);
  top["host"]["machine"] = printable(diagnosis.host.machine);
  top["host"]["glibc"] = text_or_null(diagnosis.host.glibc_version);
  top["gpus"] = devices_as_json(diagnosis.gpus);
  top["libc"] = text_or_null(join(diagnosis.libc, "; "));
  top["cache"] = text_or_null(diagnosis.cache);
  top["obstacles"] = troubles_as_json(diagnosis.obstacles);
  top["doubts"] = troubles_as_json(diagnosis.doubts);
  top["platforms"] = top["libraries"] = top["suites"] = json::array();
  for (const Platform& platform : diagnosis.gpus.platforms) {
    json& object = top["platforms"].emplace_back();
    object["name"] = printable(platform.name);
    object["driver"] = text_or_null(platform.driver);
    object["cuda_version"] = text_or_null(platform.cuda_version);
    object["trouble"] = platform.trouble ? troubles_as_json({*platform.trouble})[0] : json();
  }
  for (const LibrarySource& library : diagnosis.libraries) {
    json& object = top["libraries"].emplace_back();
    object["name"] = printable(library.name);
    object["path"] = text_or_null(library.path);
    object["version"] = text_or_null(library.version);
    object["has_fallback"] = library.has_fallback;
  }
  for (const auto& [id, checkup] : diagnosis.suites) {
    const Verdict verdict = verdict_on(checkup, diagnosis.allow_no_gpu);
    json& object = top["suites"].emplace_back();
    object["id"] = printable(id);
    object["verdict"] = verdict.word;
    object["troubles"] = troubles_as_json(verdict.troubles);
    object["gpus"] = checkup.usable;
  }
  print_line(top.dump(2));
}

}  // namespace kpack
