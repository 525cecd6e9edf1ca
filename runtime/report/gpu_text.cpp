#include "report/gpu_text.hpp"

#include <algorithm>
#include <set>

#include "base/format.hpp"
#include "bundle/layout.hpp"
#include "gpu/architecture.hpp"
#include "gpu/vendor.hpp"

namespace kpack {
namespace {

// Returns the rules of a vendor whose table shows kinds of code as letters, and otherwise null.
const ArchitectureRules* lettered_rules(const std::string& platform) {
  const Vendor* vendor = find_vendor(platform);
  return vendor != nullptr && vendor->architectures.kind_letter != nullptr ? &vendor->architectures
                                                                           : nullptr;
}

std::string column_for(const std::string& target) {
  return lettered_rules(platform_of(target)) != nullptr ? plain_name(target) : target;
}

std::string cell_for(const DeviceCode& code, const std::string& column) {
  std::string cell;
  for (const auto& target : code.targets()) {
    if (column_for(target) != column) continue;
    const ArchitectureRules* rules = lettered_rules(platform_of(target));
    cell += rules != nullptr ? rules->kind_letter(target) : 'x';
  }
  std::sort(cell.begin(), cell.end());
  return cell.empty() ? "-" : cell;
}

Strings table_for(const std::string& platform, const GpuFacts& facts) {
  std::set<std::string, decltype(&comes_before)> columns(comes_before);
  std::vector<std::pair<std::string, const DeviceCode*>> rows;
  std::size_t width = 0;
  for (const auto& [path, code] : facts.code) {
    if (!code.is_for(platform)) continue;
    width = std::max(width, rows.emplace_back(layout::short_name(path), &code).first.size());
    for (const auto& target : code.targets()) {
      if (platform_of(target) == platform) columns.insert(column_for(target));
    }
  }
  if (rows.empty()) return {};
  Strings lines{std::string(width, ' ')};
  for (const auto& column : columns) lines[0] += "  " + column;
  for (const auto& [name, code] : rows) {
    std::string line = sformat("{:<{}}", name, width);
    for (const auto& column : columns)
      line += sformat("  {:<{}}", cell_for(*code, column), column.size());
    lines.push_back(line.substr(0, line.find_last_not_of(' ') + 1));
  }
  if (const ArchitectureRules* rules = lettered_rules(platform)) lines.push_back(rules->legend);
  return lines;
}

}  // namespace

std::string describe(const Device& device) {
  const std::string& architecture = device.abilities.architecture;
  return architecture.empty() ? device.name : sformat("{} ({})", device.name, architecture);
}

std::string describe_driver(const Platform& platform) {
  Strings parts;
  if (!platform.driver.empty()) parts.push_back("driver " + platform.driver);
  if (!platform.toolkit_version.empty())
    parts.push_back(find_vendor(platform.name)->toolkit.title + " " + platform.toolkit_version);
  return join(parts, ", ");
}

Strings describe_devices(const Gpus& gpus) {
  Strings lines;
  for (auto first = gpus.devices.begin(); first != gpus.devices.end();) {
    std::string labels = first->label();
    auto next = first + 1;
    for (; next != gpus.devices.end() && describe(*next) == describe(*first); ++next) {
      labels += ", " + next->number;
    }
    const std::string driver = describe_driver(*gpus.find(first->platform));
    lines.push_back(
        sformat("{}: {}{}{}", labels, describe(*first), driver.empty() ? "" : "; ", driver));
    first = next;
  }
  return lines;
}

std::string describe(const Diagnostic& diagnostic) {
  return sformat("{}; {}", diagnostic.problem, diagnostic.remedy);
}

Strings describe_toolkits(const GpuFacts& facts) {
  Strings lines;
  for (const Vendor& vendor : vendors()) {
    const std::string version = facts.toolkits.of(vendor.platform);
    Strings parts;
    for (const Component& component : facts.components) {
      const ToolkitLibrary* library =
          component.files.empty() ? nullptr : toolkit_library(component.files.front());
      if (library == nullptr || library->platform != vendor.platform || !component.packed) continue;
      parts.emplace_back(trim(component.name + " " + component.version));
    }
    if (version.empty() && parts.empty()) continue;
    std::string line(trim(sformat("{} {}", vendor.toolkit.title, version)));
    const std::string driver =
        vendor.driver.oldest_for != nullptr ? vendor.driver.oldest_for(version) : "";
    if (!driver.empty()) line += sformat(", for driver {} or later", driver);
    lines.push_back(parts.empty() ? line : sformat("{}: {}", line, join(parts, ", ")));
  }
  return lines;
}

Strings describe_own_code(const GpuFacts& facts) {
  std::set<std::string, decltype(&comes_before)> targets(comes_before);
  std::size_t files = 0;
  for (const auto& [path, code] : facts.code) {
    if (code.of_vendor) continue;
    ++files;
    for (const Strings& part : code.parts) targets.insert(part.begin(), part.end());
  }
  if (targets.empty()) return {};
  return {
      sformat("{}, for {}", count_of(files, "file"), join({targets.begin(), targets.end()}, ", "))};
}

Strings tabulate_code(const GpuFacts& facts) {
  Strings lines;
  Strings platforms = vendor_platforms();
  platforms.emplace_back(platform::opencl);
  for (const auto& platform : platforms) {
    const Strings table = table_for(platform, facts);
    lines.insert(lines.end(), table.begin(), table.end());
  }
  return lines;
}

}  // namespace kpack
