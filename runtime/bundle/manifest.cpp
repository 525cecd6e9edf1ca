#include "bundle/manifest.hpp"

#include <algorithm>
#include <array>
#include <charconv>

#include "base/error.hpp"
#include "base/format.hpp"
#include "base/path.hpp"
#include "bundle/limits.hpp"
#include "bundle/manifest_json.hpp"

namespace kpack {
namespace manifest_json {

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

json escape_all(const Strings& texts) {
  json out = json::array();
  for (const auto& text : texts) out.push_back(escape(text));
  return out;
}

std::string text_at(const json& object, const char* key) {
  return unescape(object.at(key).get_ref<const std::string&>());
}

Strings texts_at(const json& object, const char* key) {
  auto texts = object.at(key).get<Strings>();
  for (auto& text : texts) text = unescape(text);
  return texts;
}

}  // namespace manifest_json

namespace {

using namespace manifest_json;

constexpr std::array<std::string_view, 5> group_names{"ordinary", "glibc", "glibc-spare", "site",
                                                      "site-part"};
constexpr std::array<std::string_view, 3> match_names{"always", "by-search", "ending"};
constexpr std::array<std::string_view, 4> need_names{"driver", "library", "interpreter", "toolkit"};

template <typename Enum, std::size_t count>
Enum choice_at(const json& object, const char* key,
               const std::array<std::string_view, count>& names) {
  const auto* found = std::find(names.begin(), names.end(), text_at(object, key));
  if (found == names.end()) throw Error(sformat("the manifest has an unknown {}", key));
  return static_cast<Enum>(found - names.begin());
}

json write_set(const LibrarySet& set) {
  json bindings = json::array();
  for (const Binding& binding : set.bindings) {
    bindings.push_back({{"name", escape(binding.name)},
                        {"path", escape(binding.path)},
                        {"group", group_names.at(static_cast<std::size_t>(binding.group))},
                        {"version", binding.version},
                        {"match", match_names.at(static_cast<std::size_t>(binding.match))},
                        {"requester", escape(binding.requester)}});
    if (!binding.families.empty()) bindings.back()["families"] = binding.families;
  }
  return {{"loader", escape(set.loader)},     {"glibc_version", set.glibc_version},
          {"bindings", std::move(bindings)},  {"sanitizer", escape(set.sanitizer)},
          {"uses_locales", set.uses_locales}, {"gconv", escape(set.gconv)},
          {"tls_bytes", set.tls_bytes}};
}

LibrarySet read_set(const json& object) {
  LibrarySet set{.loader = text_at(object, "loader"),
                 .glibc_version = text_at(object, "glibc_version"),
                 .sanitizer = text_at(object, "sanitizer"),
                 .uses_locales = object.at("uses_locales").get<bool>(),
                 .gconv = text_at(object, "gconv"),
                 .tls_bytes = whole_number<std::uint64_t>(object.at("tls_bytes"))};
  for (const json& binding : object.at("bindings")) {
    set.bindings.push_back({text_at(binding, "name"), text_at(binding, "path"),
                            choice_at<Binding::Group>(binding, "group", group_names),
                            text_at(binding, "version"),
                            choice_at<Binding::Match>(binding, "match", match_names),
                            text_at(binding, "requester"), binding.value("families", Strings{})});
  }
  return set;
}

json write_map(const std::map<std::string, std::string>& texts) {
  json object = json::object();
  for (const auto& [key, value] : texts) object[escape(key)] = escape(value);
  return object;
}

std::map<std::string, std::string> read_map(const json& object) {
  std::map<std::string, std::string> texts;
  for (const auto& item : object.items())
    texts[unescape(item.key())] = unescape(item.value().get<std::string>());
  return texts;
}

json write_lists(const std::map<std::string, Strings>& lists) {
  json object = json::object();
  for (const auto& [key, list] : lists) object[escape(key)] = escape_all(list);
  return object;
}

std::map<std::string, Strings> read_lists(const json& object) {
  std::map<std::string, Strings> lists;
  for (const auto& item : object.items())
    lists[unescape(item.key())] = texts_at(object, item.key().c_str());
  return lists;
}

json write_python(const PythonFacts& facts) {
  json object;
  object["version"] = facts.version;
  object["is_hosts"] = facts.is_hosts;
  object["scripts_on_path"] = facts.scripts_on_path;
  object["distributions"] = escape_all(facts.distributions);
  object["host_modules"] = escape_all(facts.host_modules);
  object["oldest_for_carried"] = facts.oldest_for_carried;
  object["root_name"] = escape(facts.root_name);
  object["variables"] = escape_all(facts.variables);
  object["scripts"] = escape_all(facts.scripts);
  return object;
}

PythonFacts read_python(const json& object) {
  return {text_at(object, "version"),       object.at("is_hosts"),
          object.at("scripts_on_path"),     texts_at(object, "distributions"),
          texts_at(object, "host_modules"), text_at(object, "oldest_for_carried"),
          texts_at(object, "scripts"),      text_at(object, "root_name"),
          texts_at(object, "variables")};
}

// Before any of it is parsed, as each value then takes many times its bytes.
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

Manifest read_manifest(const json& top) {
  Manifest manifest{.kpack_version = text_at(top, "kpack_version"),
                    .machine = text_at(top, "machine"),
                    .helpers = texts_at(top, "helpers"),
                    .gpu = read_gpu_facts(top.at("gpu")),
                    .name = text_at(top, "name"),
                    .version = text_at(top, "version"),
                    .paths = {read_map(top.at("relocations")), texts_at(top, "rewritten"),
                              texts_at(top, "redirected")},
                    .profiles = read_lists(top.at("profiles")),
                    .default_profile = text_at(top, "default_profile"),
                    .python = read_python(top.at("python")),
                    .compression = text_at(top, "compression")};
  manifest.environment = read_map(top.at("environment"));
  for (const json& suite : top.at("suites")) {
    manifest.suites.push_back({text_at(suite, "id"), text_at(suite, "path"),
                               text_at(suite, "framework"), texts_at(suite, "interpreter"),
                               read_gpu_need(suite.at("gpu"), manifest.gpu),
                               texts_at(suite, "host_libraries"), read_setup(suite.at("setup")),
                               text_at(suite, "declared_by")});
  }
  for (const auto& [path, name] : read_map(top.at("omissions"))) {
    const auto* rule = std::ranges::find(rule_texts, name, &RuleText::name);
    if (rule == rule_texts.end()) throw Error("the manifest names an unknown rule");
    manifest.omissions.push_back({path, static_cast<OmissionRule>(rule - rule_texts.begin())});
  }
  for (const json& set : top.at("library_sets")) manifest.library_sets.push_back(read_set(set));
  for (const auto& program : top.at("programs").items()) {
    const auto set = whole_number<std::size_t>(program.value());
    if (set >= manifest.library_sets.size()) throw Error("a program has no library set");
    manifest.programs[unescape(program.key())] = set;
  }
  for (const json& need : top.at("host_needs")) {
    manifest.host_needs.push_back({choice_at<HostNeed::Kind>(need, "kind", need_names),
                                   text_at(need, "name"), text_at(need, "needed_by"),
                                   text_at(need, "oldest_version")});
  }
  return manifest;
}

}  // namespace

std::string_view to_string(HostNeed::Kind kind) {
  return need_names.at(static_cast<std::size_t>(kind));
}

std::string encode_manifest(const Manifest& manifest) {
  json top{{"kpack_version", manifest.kpack_version},
           {"machine", manifest.machine},
           {"suites", json::array()},
           {"helpers", escape_all(manifest.helpers)},
           {"library_sets", json::array()},
           {"programs", json::object()},
           {"host_needs", json::array()},
           {"environment", write_map(manifest.environment)},
           {"gpu", write_gpu_facts(manifest.gpu)},
           {"name", escape(manifest.name)},
           {"version", escape(manifest.version)},
           {"relocations", write_map(manifest.paths.entries)},
           {"redirected", escape_all(manifest.paths.redirected)},
           {"rewritten", escape_all(manifest.paths.rewritten)},
           {"profiles", write_lists(manifest.profiles)},
           {"omissions", json::object()},
           {"compression", manifest.compression},
           {"default_profile", escape(manifest.default_profile)},
           {"python", write_python(manifest.python)}};
  for (const Suite& suite : manifest.suites) {
    top["suites"].push_back({{"id", escape(suite.id)},
                             {"path", escape(suite.path)},
                             {"framework", suite.framework},
                             {"interpreter", escape_all(suite.interpreter)},
                             {"gpu", write_gpu_need(suite.gpu)},
                             {"host_libraries", escape_all(suite.host_libraries)},
                             {"setup", write_setup(suite.setup)},
                             {"declared_by", escape(suite.declared_by)}});
  }
  for (const auto& [path, rule] : manifest.omissions)
    top["omissions"][escape(path)] = text_of(rule).name;
  for (const LibrarySet& set : manifest.library_sets) top["library_sets"].push_back(write_set(set));
  for (const auto& [path, set] : manifest.programs) top["programs"][escape(path)] = set;
  for (const HostNeed& need : manifest.host_needs) {
    top["host_needs"].push_back({{"kind", to_string(need.kind)},
                                 {"name", escape(need.name)},
                                 {"needed_by", escape(need.needed_by)},
                                 {"oldest_version", escape(need.oldest_version)}});
  }
  std::string text = top.dump();
  check_limits(text);
  return text;
}

Manifest decode_manifest(std::string_view text, std::uint32_t version) {
  check_limits(text);
  try {
    json top = json::parse(text);
    if (version == 1) migrate_from_format_1(top);
    return read_manifest(top);
  } catch (const json::exception& error) {
    throw Error(sformat("the manifest cannot be read ({})", error.what()));
  }
}

}  // namespace kpack
