// The manifest is stored as JSON. A for_each_field() overload lists the fields of each struct once,
// and JsonWriter and JsonReader both follow that list. To add a field, add one line to its list.
#include "bundle/manifest.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <nlohmann/json.hpp>
#include <type_traits>
#include <utility>

#include "base/error.hpp"
#include "base/format.hpp"
#include "bundle/limits.hpp"
#include "gpu/vendor.hpp"

namespace kpack {
namespace {

using nlohmann::json;

template <typename T, typename Struct>
concept MaybeConst = std::is_same_v<const T, const Struct>;

void for_each_field(MaybeConst<NamedCase> auto& test, const auto& field) {
  field("id", test.id);
  field("name", test.name);
  field("labels", test.labels);
  field("disabled", test.disabled);
}

// A bundle may have many thousands of suites, so the fields that are empty are left out.
void for_each_field(MaybeConst<SuiteSetup> auto& setup, const auto& field) {
  field.optional("arguments", setup.arguments);
  field.optional("folder", setup.folder);
  field.optional("environment", setup.environment);
  field.optional("modifications", setup.modifications);
  field.optional("wrapper", setup.wrapper);
  field.optional("required_files", setup.required_files);
  field.optional("labels", setup.labels);
  field.optional("test_files", setup.test_files);
  field.optional("timeout", setup.timeout);
  field.optional("disabled", setup.disabled);
  field.optional("exit_77_fails", setup.judging.exit_77_fails);
  field.optional("will_fail", setup.judging.will_fail);
  field.optional("pass_expressions", setup.judging.pass_expressions);
  field.optional("fail_expressions", setup.judging.fail_expressions);
  field.optional("skip_expressions", setup.judging.skip_expressions);
  field.optional("skip_codes", setup.judging.skip_codes);
  field.optional("judging_options", setup.judging.options);
  field.optional("after", setup.ordering.after);
  field.optional("setups", setup.ordering.setups);
  field.optional("brings", setup.ordering.brings);
  field.optional("group", setup.ordering.group);
  field.optional("is_fixture", setup.ordering.is_fixture);
  field.optional("locks", setup.ordering.locks);
  field.optional("serial", setup.ordering.serial);
  field.optional("processors", setup.ordering.processors);
  field.optional("measurements", setup.reporting.measurements);
  field.optional("attached", setup.reporting.attached);
  field.optional("attached_on_failure", setup.reporting.attached_on_failure);
  field.optional("cases", setup.cases);
  field.optional("part_keywords", setup.part.keywords);
  field.optional("part_labels", setup.part.labels);
}

void for_each_field(MaybeConst<GpuNeed> auto& need, const auto& field) {
  field("platforms", need.platforms);
  field("asked", need.asked);
  field("code", need.code);
  field("only_for", need.only_for);
  field("toolkit_libraries", need.toolkit_libraries);
  field.optional("is_built_for_gpu", need.is_built_for_gpu);
  field.optional("fewest", need.fewest);
  field.per_vendor(&VersionFields::toolkit, need.toolkits);
}

void for_each_field(MaybeConst<StartNeed> auto& need, const auto& field) {
  field("name", need.name);
  field("needed_by", need.needed_by);
  field("program", need.program);
  field("is_certain", need.is_certain);
}

void for_each_field(MaybeConst<Suite> auto& suite, const auto& field) {
  field("id", suite.id);
  field("path", suite.path);
  field("framework", suite.framework);
  field("interpreter", suite.interpreter);
  field("gpu", suite.gpu);
  field("host_libraries", suite.host_libraries);
  field("setup", suite.setup);
  field("declared_by", suite.declared_by);
  field.optional("cpu", suite.cpu);
  field.optional("mpi", suite.mpi);
}

void for_each_field(MaybeConst<Binding> auto& binding, const auto& field) {
  field("name", binding.name);
  field("path", binding.path);
  field("group", binding.group);
  field("version", binding.version);
  field("match", binding.match);
  field("requester", binding.requester);
  field.optional("families", binding.families);
  field.optional("abi_version", binding.abi_version);
}

void for_each_field(MaybeConst<LibrarySet> auto& set, const auto& field) {
  field("loader", set.loader);
  field("glibc_version", set.glibc_version);
  field("bindings", set.bindings);
  field("sanitizer", set.sanitizer);
  field("uses_locales", set.uses_locales);
  field("gconv", set.gconv);
  field("tls_bytes", set.tls_bytes);
  field.optional("tls_alignment", set.tls_alignment);
  field.optional("needs_executable_stack", set.needs_executable_stack);
  field.optional("looks_up_users", set.looks_up_users);
  field.optional("left_out", set.left_out);
}

void for_each_field(MaybeConst<UnpackedLibrary> auto& library, const auto& field) {
  field("name", library.name);
  field("holder", library.holder);
  field("reason", library.reason);
}

void for_each_field(MaybeConst<Placeholder> auto& placeholder, const auto& field) {
  field.optional("is_folder", placeholder.is_folder);
  field("mode", placeholder.mode);
  field.optional("size", placeholder.size);
  field.optional("modified", placeholder.modified);
}

void for_each_field(MaybeConst<HostNeed> auto& need, const auto& field) {
  field("kind", need.kind);
  field("name", need.name);
  field("needed_by", need.needed_by);
  field("oldest_version", need.oldest_version);
}

void for_each_field(MaybeConst<Component> auto& component, const auto& field) {
  field("name", component.name);
  field("version", component.version);
  field("files", component.files);
  field("packed", component.packed);
}

void for_each_field(MaybeConst<DeviceCode> auto& code, const auto& field) {
  field("images", code.images);
  field("parts", code.parts);
  field("of_vendor", code.of_vendor);
  field.per_vendor(&VersionFields::ir, code.ir_versions);
}

void for_each_field(MaybeConst<Accelerator> auto& accelerator, const auto& field) {
  field("name", accelerator.name);
  field("device_nodes", accelerator.device_nodes);
  field("variable", accelerator.variable);
  field("host_libraries", accelerator.host_libraries);
}

void for_each_field(MaybeConst<GpuFacts> auto& gpu, const auto& field) {
  field("lean", gpu.lean);
  field("architectures", gpu.architectures);
  field("components", gpu.components);
  field("code", gpu.code);
  field("accelerators", gpu.accelerators);
  field.optional("is_pruned", gpu.is_pruned);
  field.optional("blanked", gpu.blanked);
  field.per_vendor(&VersionFields::toolkit, gpu.toolkits);
}

void for_each_field(MaybeConst<PythonFacts> auto& python, const auto& field) {
  field("version", python.version);
  field("is_hosts", python.is_hosts);
  field("scripts_on_path", python.scripts_on_path);
  field("distributions", python.distributions);
  field("host_modules", python.host_modules);
  field("oldest_for_carried", python.oldest_for_carried);
  field("scripts", python.scripts);
  field("root_name", python.root_name);
  field("variables", python.variables);
  field.optional("coverage_outputs", python.coverage_outputs);
  field.optional("is_first_on_path", python.is_first_on_path);
  field.optional("added_flags", python.added_flags);
  field.optional("options", python.options);
  field.optional("cache_variables", python.cache_variables);
  field.optional("unpacked_compilers", python.unpacked_compilers);
  field.optional("extension_versions", python.extension_versions);
}

void for_each_field(MaybeConst<Manifest> auto& manifest, const auto& field) {
  field("kpack_version", manifest.kpack_version);
  field("machine", manifest.machine);
  field("suites", manifest.suites);
  field("helpers", manifest.helpers);
  field("library_sets", manifest.library_sets);
  field("programs", manifest.programs);
  field("host_needs", manifest.host_needs);
  field.optional("unpacked_libraries", manifest.unpacked_libraries);
  field("environment", manifest.environment);
  field.optional("default_environment", manifest.default_environment);
  field("gpu", manifest.gpu);
  field("name", manifest.name);
  field("version", manifest.version);
  field.optional("part", manifest.part);
  field("relocations", manifest.paths.entries);
  field.optional("project", manifest.paths.project);
  field("profiles", manifest.profiles);
  field("default_profile", manifest.default_profile);
  field("python", manifest.python);
  field("omissions", manifest.omissions);
  field("compression", manifest.compression);
}

// The stored names of each enum's values, in the enum's order.
constexpr auto names_of(Binding::Group /*type*/) {
  return std::array{"ordinary", "glibc", "glibc-spare", "site", "site-part"};
}
constexpr auto names_of(Binding::Match /*type*/) {
  return std::array{"always", "by-search", "ending"};
}
constexpr auto names_of(HostNeed::Kind /*type*/) {
  return std::array{"driver", "library", "interpreter", "toolkit"};
}

// A file name may hold any bytes, but JSON holds only UTF-8. So escape() writes invalid bytes, and
// "%", as %XX, and unescape() reverses that.
std::string escape(std::string_view bytes) {
  std::string out;
  while (!bytes.empty()) {
    const std::size_t length = bytes[0] == '%' ? 0 : utf8_length(bytes);
    if (length == 0) out += sformat("%{:02X}", static_cast<unsigned char>(bytes[0]));
    out += bytes.substr(0, length);
    bytes.remove_prefix(std::max<std::size_t>(length, 1));
  }
  return out;
}

std::string unescape(std::string_view text) {
  std::string out;
  for (std::size_t i = 0; i < text.size(); ++i) {
    auto byte = static_cast<unsigned char>(text[i]);
    if (byte == '%' && i + 2 < text.size()) {
      std::from_chars(text.data() + i + 1, text.data() + i + 3, byte, 16);
      i += 2;
    }
    out += static_cast<char>(byte);
  }
  return out;
}

// Adds fields to `object`.
struct JsonWriter {
  json& object;

  void operator()(const char* key, const auto& value) const { object[key] = write(value); }
  template <typename T>
  void optional(const char* key, const T& value) const {
    if (value != T{}) (*this)(key, value);
  }
  void per_vendor(std::string VersionFields::*key, const VendorVersions& versions) const {
    for (const auto& [name, version] : version_fields(versions, key)) object[name] = write(version);
  }

  template <typename T>
  static json write(const T& value) {
    if constexpr (std::is_arithmetic_v<T>) {
      return value;
    } else if constexpr (std::is_enum_v<T>) {
      return names_of(value).at(static_cast<std::size_t>(value));
    } else if constexpr (requires { value.begin(); }) {
      json array = json::array();
      for (const auto& item : value) array.push_back(write(item));
      return array;
    } else {
      json fields = json::object();
      for_each_field(value, JsonWriter{fields});
      return fields;
    }
  }
  static json write(const std::string& text) { return escape(text); }
  static json write(const std::optional<double>& gpus) {
    return gpus ? gpu_amount_to_string(*gpus) : "";
  }
  template <typename T>
  static json write(const std::map<std::string, T>& map) {
    json items = json::object();
    for (const auto& [key, value] : map) items[escape(key)] = write(value);
    return items;
  }
  static json write(const std::map<std::string, DeviceCode>& files) {
    json array = json::array();
    for (const auto& [path, code] : files) array.emplace_back(write(code))["path"] = escape(path);
    return array;
  }
  static json write(const std::vector<Omission>& omissions) {
    json rules = json::object();
    for (const auto& [path, rule, placeholder] : omissions) {
      json& item = rules[escape(path)] = text_of(rule).name;
      if (placeholder) item = {item, write(*placeholder)};
    }
    return rules;
  }
};

// Reads fields from `object`, and throws if a field is missing or does not fit its type.
struct JsonReader {
  const json& object;

  template <typename T>
  void operator()(const char* key, T& value) const {
    if constexpr (std::is_enum_v<T>) {
      const auto names = names_of(value);
      const auto* found = std::find(names.begin(), names.end(), text_in(object.at(key)));
      if (found == names.end()) throw Error(sformat("the manifest has an unknown {}", key));
      value = static_cast<T>(found - names.begin());
    } else {
      read(object.at(key), value);
    }
  }
  void optional(const char* key, auto& value) const {
    if (object.contains(key)) (*this)(key, value);
  }
  // Each vendor's row names its own field, so a bundle that predates a vendor lacks that field.
  void per_vendor(std::string VersionFields::*key, VendorVersions& versions) const {
    for (const Vendor& vendor : vendors()) {
      const auto found = object.find(vendor.fields.*key);
      if (found != object.end()) versions.keep_newer(vendor.platform, text_in(*found));
    }
  }

  static std::string text_in(const json& in) { return unescape(in.get_ref<const std::string&>()); }
  static const json::array_t& items_in(const json& in) {
    return in.get_ref<const json::array_t&>();
  }

  template <typename T>
  static void read(const json& in, T& value) {
    if constexpr (std::is_same_v<T, bool> || std::is_same_v<T, double>) {
      in.get_to(value);
    } else if constexpr (std::is_integral_v<T>) {
      // json::get would cast any number to the type, which is undefined behaviour for a large
      // float.
      const bool fits = in.is_number_unsigned()
                            ? std::in_range<T>(in.get<std::uint64_t>())
                            : in.is_number_integer() && std::in_range<T>(in.get<std::int64_t>());
      if (!fits) throw Error("the manifest has a number that is out of range");
      in.get_to(value);
    } else if constexpr (requires { value.begin(); }) {
      for (const json& item : items_in(in)) {
        typename T::value_type element{};
        read(item, element);
        value.insert(value.end(), std::move(element));
      }
    } else {
      for_each_field(value, JsonReader{in});
    }
  }
  static void read(const json& in, std::string& text) { text = text_in(in); }
  static void read(const json& in, std::optional<double>& gpus) {
    gpus = parse_gpu_amount(text_in(in));
  }
  template <typename T>
  static void read(const json& in, std::map<std::string, T>& map) {
    for (const auto& [key, item] : in.get_ref<const json::object_t&>())
      read(item, map[unescape(key)]);
  }
  static void read(const json& in, std::map<std::string, DeviceCode>& files) {
    for (const json& item : items_in(in)) read(item, files[text_in(item.at("path"))]);
  }
  static void read(const json& in, std::vector<Omission>& omissions) {
    for (const auto& [path, item] : in.get_ref<const json::object_t&>()) {
      const std::string name = text_in(item.is_array() ? item.at(0) : item);
      const auto* rule = std::ranges::find(rule_texts, name, &RuleText::name);
      if (rule == rule_texts.end()) throw Error("the manifest names an unknown rule");
      omissions.push_back({unescape(path), static_cast<OmissionRule>(rule - rule_texts.begin())});
      if (item.is_array()) read(item.at(1), omissions.back().placeholder.emplace());
    }
  }
};

// Throws if `text` exceeds the limits. This is checked before parsing, after which each value takes
// many times its bytes.
void check_limits(std::string_view text) {
  std::size_t depth = 0;
  std::size_t values = 0;
  bool quoted = false;
  for (std::size_t at = 0; at < text.size(); ++at) {
    const char c = text[at];
    if (c == '"') quoted = !quoted;
    if (c == '\\') ++at;
    if (quoted) continue;
    const bool opens = c == '[' || c == '{';
    if (opens && ++depth > deepest_manifest) throw Error("the manifest is nested too deeply");
    if ((c == ']' || c == '}') && depth > 0) --depth;
    if ((opens || c == ',') && ++values > most_manifest_values) {
      throw Error(sformat("the manifest has over {} values", most_manifest_values),
                  "make several bundles");
    }
  }
}

// Format 1 recorded no omissions, and had one flag for how a test was declared and judged.
void migrate_from_format_1(json& top) {
  top["omissions"] = json::object();
  top.at("python")["variables"] = json::array();
  for (json& suite : top.at("suites")) {
    json& setup = suite.at("setup");
    const bool declared = setup.value("as_ctest", false);
    setup["exit_77_fails"] = declared;
    suite["declared_by"] = declared ? "CTest" : "";
  }
}

// Throws if one part of `manifest` refers to another part that is missing.
void check_references(const Manifest& manifest) {
  for (const auto& [path, code] : manifest.gpu.code) {
    if (code.images.empty()) throw Error("a file's device code has no target");
  }
  const auto is_listed = [&](const std::string& path) { return manifest.gpu.code.contains(path); };
  for (const Suite& suite : manifest.suites) {
    if (!std::ranges::all_of(suite.gpu.code, is_listed))
      throw Error("a suite has device code that is not listed");
    if (!suite.mpi.name.empty() && !manifest.programs.contains(suite.mpi.program))
      throw Error("a suite needs MPI for a program that is not listed");
  }
  for (const auto& [path, set] : manifest.programs) {
    if (set >= manifest.library_sets.size()) throw Error("a program has no library set");
  }
}

}  // namespace

std::string_view to_string(HostNeed::Kind kind) {
  return names_of(kind).at(static_cast<std::size_t>(kind));
}

std::string encode_manifest(const Manifest& manifest) {
  std::string text = JsonWriter::write(manifest).dump();
  check_limits(text);
  return text;
}

Manifest decode_manifest(std::string_view text, std::uint32_t version) {
  check_limits(text);
  try {
    json top = json::parse(text);
    if (version == 1) migrate_from_format_1(top);
    Manifest manifest;
    JsonReader::read(top, manifest);
    check_references(manifest);
    return manifest;
  } catch (const json::exception& error) {
    throw Error(sformat("the manifest cannot be read ({})", error.what()));
  }
}

}  // namespace kpack
