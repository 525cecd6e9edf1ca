#include "options/tables.hpp"

#include <algorithm>
#include <cctype>
#include <nlohmann/json.hpp>

#include "base/files.hpp"
#include "base/format.hpp"
#include "base/user_input.hpp"
#include "gpu/architecture.hpp"
#include "gpu/vendor.hpp"
#include "model/elf_file.hpp"
#include "model/vendor_packing.hpp"
#include "options/load.hpp"

namespace kpack {
namespace {

// A [[suite]] says which suites it is about by exactly one of these keys.
Strings subject_keys() {
  return {"match", "program", "sources"};
}

// The tables of the array called `name`. An unknown key in a table throws.
std::vector<TableReader> tables_of(const TableReader& top, const std::string& name) {
  const std::vector<TableArray> arrays = table_arrays();
  Strings keys;
  for (const auto& key : std::ranges::find(arrays, name, &TableArray::name)->keys)
    keys.push_back(key.name);
  return top.tables(name, keys);
}

Strings absolute_paths(Strings paths) {
  for (auto& path : paths) path = normal_path(absolute_path(path));
  return paths;
}

Accelerator read_accelerator(const TableReader& table, const Strings& taken) {
  Accelerator accelerator{table.required_text("name"), table.required_text("device_nodes"),
                          table.required_text("visibility_variable"),
                          table.texts("host_libraries")};
  if (contains(taken, accelerator.name)) throw table.error("name", "is taken", "choose another");
  if (!accelerator.device_nodes.starts_with('/')) {
    throw table.error("device_nodes", "is not an absolute path",
                      "write it as \"/dev/davinci[0-9]*\"");
  }
  if (accelerator.variable.find_first_of("= \t") != std::string::npos) {
    throw table.error("visibility_variable", "is not a name", "give the variable's name alone");
  }
  return accelerator;
}

Kernel read_kernel(const TableReader& table, PathReader& paths,
                   const std::vector<Kernel>& earlier) {
  Kernel kernel{table.required_text("name"), absolute_paths(paths.read(table, "sources")), "",
                read_architectures(table, "architectures")};
  if (std::ranges::any_of(kernel.name, [](unsigned char c) {
        return std::isalnum(c) == 0 && c != '_' && c != '-';
      })) {
    throw table.error("name", "cannot name a target", "use letters, digits, _ and -");
  }
  if (kernel.sources.empty()) throw table.error("sources", "is missing", "add sources = [\"…\"]");
  kernel.backend = table.choice("backend", backend_names()).value_or(backend_for(kernel.sources));
  if (std::ranges::any_of(earlier, [&](const Kernel& other) {
        return other.name == kernel.name && other.backend == kernel.backend;
      })) {
    throw table.error("name", "is taken for that backend", "choose another");
  }
  return kernel;
}

Stage read_stage(const TableReader& table, const PathReader& paths) {
  const auto path_at = [&](std::string_view key) {
    return table.has(key) ? paths.locate(table.required_text(key)) : "";
  };
  if (table.has("source") && !is_folder(path_at("source")))
    throw table.error("source", "is not a folder", "a path is relative to the folder of this file");
  return {paths.locate(table.text("source").value_or(".")),
          path_at("build_dir"),
          table.text("preset").value_or(""),
          table.texts("targets"),
          table.assignments("defines"),
          path_at("install")};
}

// Reads the keys that say which suites a [[suite]] is about.
void read_subject(const TableReader& table, PathReader& paths, const std::vector<Kernel>& kernels,
                  SuiteSettings& suite) {
  Strings given = subject_keys();
  std::erase_if(given, [&](const auto& key) { return !table.has(key); });
  if (given.size() != 1) {
    throw table.error(given.empty() ? "match" : given[1],
                      given.empty() ? "is missing" : "cannot go with " + given[0],
                      "a [[suite]] has one of match, program and sources");
  }
  suite.place = table.place(given[0]);
  if (table.has("match")) suite.match = table.required_text("match");
  if (table.has("program")) {
    const Strings programs = paths.read(table, "program");
    if (programs.size() != 1)
      throw table.error("program", "must be one path", "name several in tests, and match them");
    suite.program = programs.front();
  }
  suite.sources = absolute_paths(paths.read(table, "sources"));
  suite.kernels = table.texts("kernels");
  for (const char* key : {"name", "kernels"}) {
    if (table.has(key) && suite.sources.empty())
      throw table.error(key, "goes only with sources", "take it out");
  }
  if (!suite.sources.empty()) {
    const std::string first = name_of(suite.sources.front());
    suite.match = table.text("name").value_or(first.substr(0, first.rfind('.')));
    if (suite.match.empty() || suite.match.starts_with('/') || contains(suite.match, ".."))
      throw table.error("name", "cannot name a program", "give a plain name");
  }
  for (const auto& name : suite.kernels) {
    if (std::ranges::count(kernels, name, &Kernel::name) == 0) {
      throw table.error("kernels", sformat("names {}, which is not declared", name),
                        "add a [[kernel]] of that name");
    }
  }
}

SuiteSettings read_suite(const TableReader& table, PathReader& paths, const Config& config,
                         const Strings& platforms) {
  SuiteSettings suite{.arguments = table.command("arguments"),
                      .argument_sets = table.commands("argument_sets"),
                      .environment = table.assignments("env"),
                      .labels = table.texts("labels"),
                      .wrapper = table.command("wrapper"),
                      .skip_codes = table.numbers("skip_codes", 1, 255),
                      .platform = table.choice("platform", platforms).value_or("")};
  read_subject(table, paths, config.kernels, suite);
  if (const auto seconds = table.text_or_number("timeout")) {
    suite.timeout = parse_duration(*seconds);
    if (suite.timeout.value_or(0) <= 0)
      throw table.error("timeout", "cannot be " + *seconds, R"(give seconds, or "30m" or "2h")");
  }
  if (const auto amount = table.text_or_number("gpus")) {
    suite.gpus = parse_gpu_amount(*amount);
    if (!suite.gpus) {
      throw table.error(
          "gpus", "cannot be " + *amount,
          sformat(R"(give "none", a share such as 0.25, a number up to {}, or "all")", most_gpus));
    }
  }
  return suite;
}

using nlohmann::json;

// The JSON schema of kpack.toml is derived from option_table() and table_arrays().
json of_type(const json& type) {
  return {{"type", type}};
}

json whole_numbers_up_to(int most) {
  return {{"type", "integer"}, {"minimum", 1}, {"maximum", most}};
}

json one_or_list_of(const json& item) {
  return {{"anyOf", {item, {{"type", "array"}, {"items", item}}}}};
}

json table_of(const json& value) {
  return {{"type", "object"}, {"additionalProperties", value}};
}

json table_with_only(const json& keys) {
  return {{"type", "object"}, {"additionalProperties", false}, {"properties", keys}};
}

json schema_of(ValueKind kind, const std::string& choices = {}) {
  using enum ValueKind;
  switch (kind) {
    case boolean:
      return of_type("boolean");
    case compression_level:
      return whole_numbers_up_to(highest_level);
    case choice:
      return {{"enum", split(choices, "|")}};
    case text:
    case path:
    case program_or_path:
      return of_type("string");
    case library_versions:
      return {{"anyOf", {schema_of(texts), schema_of(variables)}}};
    case variables:
      return table_of(of_type(Strings{"string", "integer", "boolean"}));
    case named_commands:
      return table_of(schema_of(texts));
    case number_or_text:
      return of_type(Strings{"number", "string"});
    case exit_codes:
      return one_or_list_of(whole_numbers_up_to(255));
    default:
      return one_or_list_of(of_type("string"));
  }
}

json schema_of(const TableArray& array) {
  json keys;
  for (const auto& key : array.keys) keys[key.name] = schema_of(key.kind, key.choices);
  json table = table_with_only(keys);
  if (!array.required.empty()) table["required"] = array.required;
  for (const auto& key : array.exactly_one_of)
    table["oneOf"].push_back(json{{"required", Strings{key}}});
  return {{"type", "array"}, {"items", table}};
}

}  // namespace

Strings PathReader::read(const TableReader& table, std::string_view key, ValueKind kind) {
  Strings paths;
  for (const auto& text : table.texts(key)) {
    const std::string path = locate(text);
    const bool is_there = status_of(path).has_value();
    if (kind == ValueKind::library_paths && !is_there && !contains(text, "/") &&
        has_library_name(text)) {
      paths.push_back(text);  // The resolver searches for a library of this name.
      continue;
    }
    const Strings matches =
        is_there ? Strings{} : paths_matching(text.starts_with('/') ? "/" : locate("."), text);
    paths.insert(paths.end(), matches.begin(), matches.end());
    if (!matches.empty()) continue;
    paths.push_back(path);
    named_paths_.emplace(
        kind == ValueKind::data_paths && !is_there ? path.substr(0, path.rfind(':')) : path,
        table.place(key));
  }
  return paths;
}

Strings read_architectures(const TableReader& table, std::string_view key) {
  const Strings texts = table.texts(key);
  try {
    return parse_architectures(texts);
  } catch (const Error& error) {
    throw table.error(key, sformat("is wrong: {}", error.what()), error.hint());
  }
}

std::vector<TableArray> table_arrays() {
  using enum ValueKind;
  return {
      {.name = "suite",
       .keys = {{"match", text},
                {"program", path},
                {"sources", input_paths},
                {"name", text},
                {"kernels", texts},
                {"arguments", texts},
                {"argument_sets", named_commands},
                {"env", variables},
                {"labels", texts},
                {"timeout", number_or_text},
                {"gpus", number_or_text},
                {"platform", text},
                {"skip_codes", exit_codes},
                {"wrapper", texts}},
       .exactly_one_of = subject_keys()},
      {.name = "kernel",
       .keys = {{"name", text},
                {"sources", input_paths},
                {"backend", choice, join(backend_names(), "|")},
                {"architectures", architectures}},
       .required = {"name", "sources"}},
      {.name = "stage",
       .keys = {{"source", path},
                {"build_dir", path},
                {"preset", text},
                {"targets", texts},
                {"defines", variables},
                {"install", path}}},
      {.name = "accelerator",
       .keys = {{"name", text},
                {"device_nodes", text},
                {"visibility_variable", text},
                {"host_libraries", texts}},
       .required = {"name", "device_nodes", "visibility_variable"}},
  };
}

void read_table_arrays(const TableReader& top, const std::string& folder, Config& config) {
  PathReader paths(folder, config.named_paths);
  Strings platforms = vendor_platforms();
  platforms.emplace_back(platform::opencl);
  for (const auto& table : tables_of(top, "accelerator"))
    platforms.push_back(config.accelerators.emplace_back(read_accelerator(table, platforms)).name);
  for (const auto& table : tables_of(top, "kernel"))
    config.kernels.push_back(read_kernel(table, paths, config.kernels));
  for (const auto& table : tables_of(top, "stage"))
    config.stages.push_back(read_stage(table, paths));
  for (const auto& table : tables_of(top, "suite")) {
    SuiteSettings suite = read_suite(table, paths, config, platforms);
    const auto has_same_name = [&](const SuiteSettings& other) {
      return !other.sources.empty() && other.match == suite.match;
    };
    if (!suite.sources.empty() && std::ranges::any_of(config.suites, has_same_name)) {
      throw table.error("sources", "would make a second program named " + suite.match,
                        "give one another name = \"…\"");
    }
    config.suites.push_back(std::move(suite));
  }
}

std::string config_schema() {
  Options unused;
  json definitions;
  json top;
  for (const OptionSpec& option : option_table(unused)) {
    if (option.key.empty()) continue;
    definitions[option.key] = schema_of(option.kind, option.value_name);
    definitions[option.key]["description"] = help_of(option);
    top[option.key]["$ref"] = "#/definitions/" + option.key;
  }
  json profile = top;
  profile["run"] = schema_of(ValueKind::texts);
  top["profile"] = table_of(table_with_only(profile));
  top["format"]["const"] = config_format;
  for (const TableArray& array : table_arrays()) top[array.name] = schema_of(array);

  json schema = table_with_only(top);
  schema["$schema"] = "http://json-schema.org/draft-07/schema#";
  schema["$comment"] = "Generated by `kpack manual schema`. Do not edit this file.";
  schema["title"] = config_name;
  schema["description"] = "docs/config.md gives the meaning of each key.";
  schema["required"] = Strings{"format"};
  schema["definitions"] = definitions;
  return schema.dump(2);
}

}  // namespace kpack
