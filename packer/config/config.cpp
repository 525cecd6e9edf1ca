#include "config/config.hpp"

#include "base/format.hpp"
#include "config/table_reader.hpp"
#include "gpu/architecture.hpp"

namespace kpack {
namespace {

void check_format(const TableReader& top) {
  const std::string format = top.text_or_number("format").value_or("");
  if (format.empty())
    throw top.error("format", "is missing",
                    sformat("start the file with format = {}", config_format));
  if (format != std::to_string(config_format)) {
    throw top.error("format", sformat("is {}, and this kpack reads {}", format, config_format),
                    "use a newer kpack");
  }
}

Accelerator read_accelerator(const TableReader& table, const Strings& taken) {
  Accelerator kind{table.required_text("name"), table.required_text("device_nodes"),
                   table.required_text("visibility_variable"), table.texts("host_libraries")};
  if (holds(taken, kind.name)) throw table.error("name", "is taken", "choose another");
  if (!kind.device_nodes.starts_with('/')) {
    throw table.error("device_nodes", "is not a whole path", "write it as \"/dev/davinci[0-9]*\"");
  }
  if (kind.variable.find_first_of("= \t") != std::string::npos) {
    throw table.error("visibility_variable", "is not a name", "give the variable's name alone");
  }
  return kind;
}

SuiteSettings read_suite(const TableReader& table, const Strings& platforms) {
  SuiteSettings suite{table.required_text("match"), table.place("match")};
  if (const auto amount = table.text_or_number("gpus")) {
    suite.gpus = parse_gpu_amount(*amount);
    if (!suite.gpus) {
      throw table.error(
          "gpus", "cannot be " + *amount,
          sformat(R"(give "none", a share such as 0.25, a number up to {}, or "all")", most_gpus));
    }
  }
  suite.platform = table.text("platform").value_or("");
  if (!suite.platform.empty() && !holds(platforms, suite.platform)) {
    throw table.error(
        "platform", "cannot be " + suite.platform,
        sformat("choose from {}, or declare an [[accelerator]]", join(platforms, ", ")));
  }
  return suite;
}

}  // namespace

Config read_config(const std::string& path) {
  const toml::table document = parse_toml(path);
  const TableReader top(document, {"format", "suite", "accelerator"});
  check_format(top);
  Config config;
  Strings platforms{platform::nvidia, platform::amd, platform::opencl};
  for (const auto& table : top.tables(
           "accelerator", {"name", "device_nodes", "visibility_variable", "host_libraries"})) {
    platforms.push_back(config.accelerators.emplace_back(read_accelerator(table, platforms)).name);
  }
  for (const auto& table : top.tables("suite", {"match", "gpus", "platform"})) {
    config.suites.push_back(read_suite(table, platforms));
  }
  return config;
}

}  // namespace kpack
