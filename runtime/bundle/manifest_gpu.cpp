// The part of the manifest that describes GPU code and the GPUs that suites need.
#include "base/error.hpp"
#include "bundle/manifest_json.hpp"
#include "gpu/vendor.hpp"

namespace kpack::manifest_json {
namespace {

// Each vendor's row names its own field, so a bundle that predates a vendor lacks that field.
VendorVersions read_versions(const json& object, std::string VersionFields::*field) {
  VendorVersions versions;
  for (const Vendor& vendor : vendors()) {
    const std::string& name = vendor.fields.*field;
    if (object.contains(name)) versions.keep_newer(vendor.platform, text_at(object, name.c_str()));
  }
  return versions;
}

void write_versions(const VendorVersions& versions, std::string VersionFields::*field,
                    json& object) {
  for (const auto& [name, version] : version_fields(versions, field))
    object[name] = escape(version);
}

}  // namespace

json write_gpu_need(const GpuNeed& need) {
  json object;
  object["platforms"] = escape_all(need.platforms);
  object["asked"] = need.asked ? gpu_amount_to_string(*need.asked) : "";
  object["code"] = escape_all(need.code);
  write_versions(need.toolkits, &VersionFields::toolkit, object);
  object["only_for"] = need.only_for;
  object["toolkit_libraries"] = escape_all(need.toolkit_libraries);
  return object;
}

GpuNeed read_gpu_need(const json& object, const GpuFacts& facts) {
  GpuNeed need{texts_at(object, "platforms"), parse_gpu_amount(text_at(object, "asked")),
               texts_at(object, "code"),      read_versions(object, &VersionFields::toolkit),
               texts_at(object, "only_for"),  texts_at(object, "toolkit_libraries")};
  for (const auto& path : need.code) {
    if (!facts.code.contains(path)) throw Error("a suite has device code that is not listed");
  }
  return need;
}

json write_gpu_facts(const GpuFacts& facts) {
  json top;
  top["lean"] = facts.lean;
  top["architectures"] = facts.architectures;
  write_versions(facts.toolkits, &VersionFields::toolkit, top);
  top["components"] = top["code"] = top["accelerators"] = json::array();
  for (const Component& component : facts.components) {
    json& object = top["components"].emplace_back();
    object["name"] = component.name;
    object["version"] = escape(component.version);
    object["files"] = escape_all(component.files);
    object["packed"] = component.packed;
  }
  for (const auto& [path, code] : facts.code) {
    json& object = top["code"].emplace_back();
    object["path"] = escape(path);
    object["images"] = json::object();
    for (const auto& [target, count] : code.images) object["images"][escape(target)] = count;
    object["parts"] = json::array();
    for (const Strings& part : code.parts) object["parts"].push_back(escape_all(part));
    write_versions(code.ir_versions, &VersionFields::ir, object);
    object["of_vendor"] = code.of_vendor;
  }
  for (const Accelerator& kind : facts.accelerators) {
    json& object = top["accelerators"].emplace_back();
    object["name"] = escape(kind.name);
    object["device_nodes"] = escape(kind.device_nodes);
    object["variable"] = escape(kind.variable);
    object["host_libraries"] = escape_all(kind.host_libraries);
  }
  return top;
}

GpuFacts read_gpu_facts(const json& object) {
  GpuFacts facts{object.at("lean").get<bool>(), texts_at(object, "architectures"),
                 read_versions(object, &VersionFields::toolkit)};
  for (const json& each : object.at("components")) {
    facts.components.push_back({text_at(each, "name"), text_at(each, "version"),
                                texts_at(each, "files"), each.at("packed").get<bool>()});
  }
  for (const json& each : object.at("code")) {
    DeviceCode& code = facts.code[text_at(each, "path")];
    for (const auto& image : each.at("images").items()) {
      code.images[unescape(image.key())] = whole_number<std::size_t>(image.value());
    }
    if (code.images.empty()) throw Error("a file's device code has no target");
    for (auto part : each.at("parts").get<std::vector<Strings>>()) {
      for (auto& target : part) target = unescape(target);
      code.parts.insert(std::move(part));
    }
    code.ir_versions = read_versions(each, &VersionFields::ir);
    code.of_vendor = each.at("of_vendor").get<bool>();
  }
  for (const json& each : object.at("accelerators")) {
    facts.accelerators.push_back({text_at(each, "name"), text_at(each, "device_nodes"),
                                  text_at(each, "variable"), texts_at(each, "host_libraries")});
  }
  return facts;
}

}  // namespace kpack::manifest_json
