// Encodes a SuiteSetup. A bundle may have many thousands of suites, so fields with their default
// value are left out.
#include "bundle/manifest_json.hpp"

namespace kpack::manifest_json {
namespace {

template <typename Setup, typename Visit>
void for_each_field(Setup& setup, const Visit& visit) {
  visit("arguments", setup.arguments);
  visit("folder", setup.folder);
  visit("environment", setup.environment);
  visit("modifications", setup.modifications);
  visit("wrapper", setup.wrapper);
  visit("required_files", setup.required_files);
  visit("labels", setup.labels);
  visit("test_files", setup.test_files);
  visit("timeout", setup.timeout);
  visit("disabled", setup.disabled);
  visit("exit_77_fails", setup.judging.exit_77_fails);
  visit("will_fail", setup.judging.will_fail);
  visit("pass_expressions", setup.judging.pass_expressions);
  visit("fail_expressions", setup.judging.fail_expressions);
  visit("skip_expressions", setup.judging.skip_expressions);
  visit("skip_codes", setup.judging.skip_codes);
  visit("after", setup.ordering.after);
  visit("setups", setup.ordering.setups);
  visit("brings", setup.ordering.brings);
  visit("group", setup.ordering.group);
  visit("locks", setup.ordering.locks);
  visit("serial", setup.ordering.serial);
  visit("processors", setup.ordering.processors);
}

}  // namespace

json write_setup(const SuiteSetup& setup) {
  json object = json::object();
  for_each_field(setup, [&]<typename T>(const char* key, const T& value) {
    if (value == T{}) return;
    if constexpr (std::is_same_v<T, Strings>) {
      object[key] = escape_all(value);
    } else if constexpr (std::is_same_v<T, std::string>) {
      object[key] = escape(value);
    } else {
      object[key] = value;
    }
  });
  for (const NamedCase& test : setup.cases) {
    json& entry = object["cases"].emplace_back();
    entry["id"] = escape(test.id);
    entry["name"] = escape(test.name);
    entry["labels"] = escape_all(test.labels);
    entry["disabled"] = test.disabled;
  }
  return object;
}

SuiteSetup read_setup(const json& object) {
  SuiteSetup setup;
  for_each_field(setup, [&]<typename T>(const char* key, T& value) {
    if (!object.contains(key)) return;
    if constexpr (std::is_same_v<T, Strings>) {
      value = texts_at(object, key);
    } else if constexpr (std::is_same_v<T, std::string>) {
      value = text_at(object, key);
    } else if constexpr (std::is_same_v<T, std::size_t>) {
      value = whole_number<T>(object.at(key));
    } else if constexpr (std::is_same_v<T, std::vector<int>>) {
      for (const json& item : object.at(key)) value.push_back(whole_number<int>(item));
    } else {
      object.at(key).get_to(value);
    }
  });
  if (!object.contains("cases")) return setup;
  for (const json& test : object.at("cases")) {
    setup.cases.push_back({text_at(test, "id"), text_at(test, "name"), texts_at(test, "labels"),
                           test.at("disabled").get<bool>()});
  }
  return setup;
}

}  // namespace kpack::manifest_json
