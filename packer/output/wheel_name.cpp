// Names a wheel by Python's packaging rules.
#include <regex.h>

#include <algorithm>
#include <array>

#include "base/error.hpp"
#include "base/format.hpp"
#include "model/vendor_packing.hpp"
#include "output/wheel.hpp"

namespace kpack {
namespace {

// Returns the groups of the match, or nothing if `text` does not match.
Strings match(const char* pattern, const std::string& text) {
  regex_t compiled{};
  std::array<regmatch_t, 20> places{};
  if (regcomp(&compiled, pattern, REG_EXTENDED) != 0) throw Error("out of memory");
  const bool matches = regexec(&compiled, text.c_str(), places.size(), places.data(), 0) == 0;
  regfree(&compiled);
  if (!matches || contains(text, {"\0", 1})) return {};
  Strings groups;
  for (const auto& [start, end] : places) {
    groups.push_back(start < 0 ? ""
                               : text.substr(static_cast<std::size_t>(start),
                                             static_cast<std::size_t>(end - start)));
  }
  return groups;
}

// Drops the leading zeros of a number. An empty `part` counts as 0, and a word stays as it is.
std::string normal_number(const std::string& part) {
  if (part.find_first_not_of("0123456789") != std::string::npos) return part;
  const auto first = part.find_first_not_of('0');
  return first == std::string::npos ? "0" : part.substr(first);
}

std::string dotted(const std::string& text) {
  Strings parts = split(text, "-_.");
  for (auto& part : parts) part = normal_number(part);
  return join(parts, ".");
}

std::string toolkit_suffix(const GpuFacts& gpu) {
  std::string suffix;
  for (const VendorPacking& vendor : vendor_packings()) {
    const std::string version = gpu.toolkits.of(vendor.platform);
    if (!version.empty()) suffix += vendor.wheel_suffix + split(version, ".").front();
  }
  return suffix;
}

}  // namespace

std::optional<std::string> python_version(const std::string& text) {
  const Strings part = match(
      "^v?(([0-9]+)!)?([0-9]+(\\.[0-9]+)*)"                       // 2: epoch, 3: release
      "([-_.]?(a|alpha|b|beta|c|rc|pre|preview)[-_.]?([0-9]*))?"  // 6, 7
      "(-([0-9]+)|[-_.]?(post|rev|r)[-_.]?([0-9]*))?"             // 9 or 11
      "([-_.]?dev[-_.]?([0-9]*))?"                                // 13
      "(\\+([a-z0-9]+([-_.][a-z0-9]+)*))?$",                      // 15: local
      lower_case(trim(text)));
  if (part.empty()) return std::nullopt;
  std::string version =
      (normal_number(part[2]) == "0" ? "" : normal_number(part[2]) + "!") + dotted(part[3]);
  if (!part[6].empty())
    version += (part[6][0] <= 'b' ? part[6].substr(0, 1) : "rc") + normal_number(part[7]);
  if (!part[8].empty()) version += ".post" + normal_number(part[9] + part[11]);
  if (!part[12].empty()) version += ".dev" + normal_number(part[13]);
  if (!part[15].empty()) version += "+" + dotted(part[15]);
  return version;
}

WheelName name_wheel(const Manifest& manifest, const Cpu& cpu) {
  if (match("^[a-z0-9]([-_.a-z0-9]*[a-z0-9])?$", lower_case(manifest.name)).empty()) {
    throw Error(sformat("{} cannot be the name of a wheel", shell_quote(manifest.name)),
                "give --name ASCII letters and digits, with any of - _ . between them");
  }
  const auto version = python_version(manifest.version);
  if (!version) {
    throw Error(sformat("{} cannot be the version of a wheel", shell_quote(manifest.version)),
                "give --build-id one of PEP 440, such as 1.2.0, 1.2.0rc1 or 1.2.0+nightly.42");
  }
  Strings parts = split(lower_case(manifest.name), "-_.");
  std::erase(parts, "");
  WheelName name{join(parts, "_"), *version};
  if (const std::string suffix = toolkit_suffix(manifest.gpu); !name.project.ends_with(suffix))
    name.project += suffix;

  // A bundle needs no libc. manylinux2014 is named because its systems have kpack's oldest kernel.
  const bool stands_alone = std::ranges::none_of(manifest.host_needs, [](const HostNeed& need) {
    return need.kind == HostNeed::Kind::library;
  });
  for (const auto& kind :
       words(stands_alone ? "manylinux2014 manylinux_2_17 musllinux_1_1" : "linux"))
    name.platforms.push_back(sformat("{}_{}", kind, cpu.uname));
  return name;
}

std::string WheelName::file_name() const {
  return sformat("{}-{}-py3-none-{}.whl", project, version, join(platforms, "."));
}

}  // namespace kpack
