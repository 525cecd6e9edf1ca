// The fields are described in docs/format.md. Scripts rely on them, so they are only ever added to.
#include <array>
#include <nlohmann/json.hpp>

#include "base/format.hpp"
#include "commands/commands.hpp"
#include "report/terminal.hpp"

namespace kpack {
namespace {

using Json = nlohmann::ordered_json;

Json describe(const Entry& entry) {
  constexpr std::array kinds{"folder", "link", "data", "program", "library"};
  constexpr std::array reasons{"folder", "tests",       "data",  "kernels", "lib",
                               "needed", "interpreter", "glibc", "locale",  "loader"};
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

}  // namespace

void print_bundle_as_json(const Bundle& bundle) {
  const Manifest& manifest = bundle.manifest();
  Json suites = Json::array();
  for (const Suite& suite : manifest.suites) {
    suites.push_back({{"id", suite.id}, {"path", suite.path}, {"framework", suite.framework}});
  }
  Json needs = Json::array();
  for (const HostNeed& need : manifest.host_needs) {
    needs.push_back(
        {{"kind", to_string(need.kind)}, {"name", need.name}, {"needed_by", need.needed_by}});
  }
  Json files = Json::array();
  std::uint64_t unpacked_size = 0;
  for (const Entry& entry : bundle.index().entries) {
    files.push_back(describe(entry));
    unpacked_size += entry.size;
  }
  const Json top{{"format_version", format_version},
                 {"id", bundle.id()},
                 {"kpack_version", manifest.kpack_version},
                 {"machine", manifest.machine},
                 {"size", bundle.file().size()},
                 {"unpacked_size", unpacked_size},
                 {"payload_offset", bundle.trailer().payload_offset},
                 {"suites", std::move(suites)},
                 {"helpers", manifest.helpers},
                 {"environment", manifest.environment},
                 {"host_needs", std::move(needs)},
                 {"programs", describe_programs(manifest)},
                 {"files", std::move(files)}};
  print_line(top.dump(2, ' ', true, Json::error_handler_t::replace));
}

}  // namespace kpack
