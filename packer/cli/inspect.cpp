// The output of `kpack inspect --json`, which docs/schemas/inspect.schema.json describes. Scripts
// rely on the fields, so fields may be added but never removed.
#include <array>
#include <nlohmann/json.hpp>

#include "base/format.hpp"
#include "cli/commands.hpp"
#include "gpu/vendor.hpp"
#include "host/start_needs.hpp"
#include "report/terminal.hpp"

namespace kpack {
namespace {

using Json = nlohmann::ordered_json;

Json describe(const Entry& entry) {
  constexpr std::array kinds{"folder", "link", "data", "program", "library"};
  constexpr std::array reasons{"folder",    "tests",       "data",     "kernels", "lib",
                               "needed",    "interpreter", "glibc",    "locale",  "loader",
                               "companion", "traced",      "licence",  "project", "tool",
                               "python",    "by_name",     "time_zone"};
  Json file{{"path", entry.path},
            {"kind", kinds.at(static_cast<std::size_t>(entry.kind))},
            {"mode", sformat("{:04o}", entry.mode)},
            {"reason", reasons.at(static_cast<std::size_t>(entry.reason))}};
  if (!entry.cause.empty()) file["cause"] = entry.cause;
  if (entry.kind == EntryKind::link) file["target"] = entry.target;
  if (entry.is_file()) {
    file["size"] = entry.size;
    file["digest"] = entry.digest.hex();
  }
  return file;
}

Json describe_programs(const Manifest& manifest) {
  Json programs = Json::array();
  for (const auto& [path, number] : manifest.programs) {
    const LibrarySet& set = manifest.library_sets[number];
    Json libraries = Json::object();
    for (const Binding& binding : set.bindings) {
      if (binding.match != Binding::Match::ending && binding.requester.empty()) {
        libraries[binding.name] = binding.path;
      }
    }
    programs.push_back(
        {{"path", path}, {"glibc", set.glibc_version}, {"libraries", std::move(libraries)}});
  }
  return programs;
}

Json or_null(const std::string& text) {
  return text.empty() ? Json() : Json(text);
}

Json describe(const Suite& suite) {
  const GpuNeed& need = suite.gpu;
  return {{"id", suite.id},
          {"path", suite.path},
          {"framework", suite.framework},
          {"gpus", gpu_amount_to_string(need.platforms.empty() ? 0 : need.asked.value_or(1))},
          {"platforms", need.platforms},
          {"arguments", suite.setup.arguments},
          {"labels", suite.setup.labels}};
}

Json describe_target(const Manifest& manifest) {
  std::string glibc;
  for (const LibrarySet& set : manifest.library_sets)
    glibc = std::max(glibc, set.glibc_version, is_older_version);
  return {{"system", "Linux"},
          {"machine", manifest.machine},
          {"cpu_level", or_null(highest_cpu_need(manifest, true).name)},
          {"oldest_kernel", "3.10"},
          {"packed_glibc", or_null(glibc)}};
}

Json describe(const PythonFacts& facts) {
  if (facts.version.empty()) return {};
  Json versions = Json::object();
  for (const auto& text : facts.distributions)
    versions[text.substr(0, text.find(' '))] = text.substr(text.find(' ') + 1);
  return {{"mode", facts.is_hosts ? "host" : "embed"},
          {"version", facts.version},
          {"distributions", std::move(versions)},
          {"host_modules", facts.host_modules}};
}

Json describe(const GpuFacts& facts) {
  Json libraries = Json::array();
  for (const Component& component : facts.components) {
    libraries.push_back({{"name", component.name},
                         {"version", or_null(component.version)},
                         {"filenames", component.files},
                         {"packed", component.packed}});
  }
  Json files = Json::array();
  for (const auto& [path, code] : facts.code) {
    Json images = Json::object();
    for (const auto& target : code.targets()) images[target] = code.images.at(target);
    Json file{{"path", path}, {"of_vendor", code.of_vendor}, {"images", std::move(images)}};
    file["blanked_bytes"] = facts.blanked.contains(path) ? facts.blanked.at(path) : 0;
    for (const auto& [name, version] : version_fields(code.ir_versions, &VersionFields::ir))
      file[name] = or_null(version);
    files.push_back(std::move(file));
  }
  Json gpu{{"flavor", facts.lean ? "lean" : "full"},
           {"architectures", facts.architectures},
           {"pruned", facts.is_pruned}};
  for (const Vendor& vendor : vendors()) {
    const std::string version = facts.toolkits.of(vendor.platform);
    gpu[vendor.fields.toolkit] = or_null(version);
    if (vendor.driver.oldest_for != nullptr)
      gpu[vendor.fields.oldest_driver] = or_null(vendor.driver.oldest_for(version));
  }
  gpu["libraries"] = std::move(libraries);
  gpu["device_code"] = std::move(files);
  return gpu;
}

}  // namespace

void print_bundle_as_json(const Bundle& bundle) {
  const Manifest& manifest = bundle.manifest();
  Json suites = Json::array();
  for (const Suite& suite : manifest.suites) suites.push_back(describe(suite));
  Json needs = Json::array();
  for (const HostNeed& need : all_host_needs(manifest)) {
    needs.push_back({{"kind", to_string(need.kind)},
                     {"name", need.name},
                     {"needed_by", need.needed_by},
                     {"oldest_version", or_null(need.oldest_version)}});
  }
  Json files = Json::array();
  std::uint64_t unpacked_size = 0;
  for (const Entry& entry : bundle.index().entries) {
    files.push_back(describe(entry));
    unpacked_size += entry.size;
  }
  Json redirected = Json::array();
  for (const auto& program : manifest.programs) redirected.push_back(program.first);
  Json left_out = Json::array();
  for (const Omission& omission : manifest.omissions)
    left_out.push_back({{"path", omission.path}, {"rule", text_of(omission.rule).name}});
  const Json top{{"format_version", bundle.trailer().version},
                 {"id", bundle.id()},
                 {"name", manifest.name},
                 {"version", manifest.version},
                 {"part", or_null(manifest.part)},
                 {"kpack_version", manifest.kpack_version},
                 {"machine", manifest.machine},
                 {"target", describe_target(manifest)},
                 {"size", bundle.file().size()},
                 {"unpacked_size", unpacked_size},
                 {"payload_offset", bundle.trailer().payload_offset},
                 {"suites", std::move(suites)},
                 {"helpers", manifest.helpers},
                 {"environment", manifest.environment},
                 {"host_needs", std::move(needs)},
                 {"gpu", describe(manifest.gpu)},
                 {"python", describe(manifest.python)},
                 {"relocations", manifest.paths.entries},
                 {"redirected", std::move(redirected)},
                 {"profiles", manifest.profiles},
                 {"programs", describe_programs(manifest)},
                 {"files", std::move(files)},
                 {"left_out", std::move(left_out)}};
  print_line(top.dump(2, ' ', true, Json::error_handler_t::replace));
}

}  // namespace kpack
