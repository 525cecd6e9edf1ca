#include "lab/merge/json_tree.hpp"

#include <gtest/gtest.h>

#include <nlohmann/json.hpp>
#include <random>

#include "base/error.hpp"
#include "base/text.hpp"

namespace kpack {
namespace {

using nlohmann::json;

void take_none(const JsonValue& /*value*/, std::string_view source) {
  ADD_FAILURE() << "it took " << source;
}

json random_json(std::mt19937& random, int depth) {
  const auto random_text = [&] {
    const Strings parts{"a", "\"", "\\", "\n", "}", "[", "é", "😀", std::string(1, '\0')};
    std::string text;
    while (random() % 8 != 0) text += parts[random() % parts.size()];
    return text;
  };
  const auto kind = random() % (depth > 0 ? 7 : 5);
  if (kind == 0) return nullptr;
  if (kind == 1) return random() % 2 == 0;
  if (kind == 2) return random();
  if (kind == 3) return static_cast<double>(random()) / -7;
  if (kind == 4) return random_text();
  json holder = kind == 5 ? json::array() : json::object();
  while (random() % 4 != 0)
    (kind == 5 ? holder.emplace_back() : holder[random_text()]) = random_json(random, depth - 1);
  return holder;
}

// What the value holds, asked for in the shape of the model.
json read_as(const JsonValue& value, const json& model) {
  if (value.is_null()) return nullptr;
  if (model.is_boolean()) return value.flag();
  if (model.is_number_unsigned()) return value.whole_number();
  if (model.is_number()) return value.number();
  if (model.is_string()) return value.text();
  if (model.is_array()) {
    json list = json::array();
    for (const JsonValue& item : value) list.push_back(read_as(item, model.at(list.size())));
    return list;
  }
  json object = json::object();
  for (const auto& [key, member] : model.items()) object[key] = read_as(value[key], member);
  return object;
}

TEST(JsonTree, HoldsWhatWasWritten) {
  std::mt19937 random(9);
  for (int round = 0; round < 500; ++round) {
    const json model = random_json(random, 4);
    const std::string text = model.dump(round % 3 - 1, ' ', round % 2 == 0);
    ASSERT_EQ(read_as(JsonTree(text, "runs", take_none).top(), model), model) << text;
  }
}

TEST(JsonTree, HandsOverEachObjectOfTheListWithItsSource) {
  const Strings objects{R"({"n":1})", R"({ "runs": [{}], "t": "}", "n": 2 })", R"({"n":3e0})"};
  const std::string text = R"({"before": "b", "other": [{}], "runs": [)" + objects[0] + "," +
                           objects[1] + " ,\r\n" + objects[2] + R"(], "after": "a"})";
  Strings sources;
  const JsonTree tree(text, "runs", [&](const JsonValue& object, std::string_view source) {
    sources.emplace_back(source);
    EXPECT_EQ(object.at("n").whole_number(), sources.size());
  });
  EXPECT_EQ(sources, objects);
  EXPECT_EQ(tree.top().at("runs").size(), 0U);
  EXPECT_EQ(tree.top().at("other").size(), 1U);
  EXPECT_EQ(tree.top().at("before").text(), "b");
  EXPECT_EQ(tree.top().at("after").text(), "a");
}

TEST(JsonTree, ReadsWhatIsMissingAsEmptyUnlessItIsNeeded) {
  const JsonTree tree(R"({"none": null, "inner": {"gone": 1}})", "runs", take_none);
  for (const char* key : {"none", "gone"}) {
    EXPECT_EQ(tree.top()[key].text(), "");
    EXPECT_EQ(tree.top()[key].size(), 0U);
    EXPECT_TRUE(tree.top()[key]["deeper"].is_null());
    EXPECT_THROW((void)tree.top().at(key), Error);
  }
}

TEST(JsonTree, RefusesToReadOneKindAsAnother) {
  const JsonTree tree(R"({"text": "0", "list": [], "numbers": [-1, 0.5, 4294967296]})", "runs",
                      take_none);
  const JsonValue& text = tree.top().at("text");
  EXPECT_THROW((void)text.number(), Error);
  EXPECT_THROW((void)text.flag(), Error);
  EXPECT_THROW((void)text.size(), Error);
  EXPECT_THROW((void)text["key"], Error);
  EXPECT_THROW((void)tree.top().at("list").text(), Error);
  ASSERT_EQ(tree.top().at("numbers").size(), 3U);
  for (const JsonValue& number : tree.top().at("numbers"))
    EXPECT_THROW((void)number.whole_number(), Error);
}

TEST(JsonTree, RefusesAMemberThatIsThereTwice) {
  const JsonTree tree(R"({"twice": null, "once": 1, "twice": 2})", "runs", take_none);
  EXPECT_EQ(tree.top()["once"].number(), 1);
  EXPECT_THROW((void)tree.top()["twice"], Error);
}

TEST(JsonTree, RefusesWhatIsCutOrTooDeep) {
  const std::string whole = R"({"a": [1, "two", {"b": true}]})";
  for (std::size_t size = 0; size < whole.size(); ++size)
    EXPECT_THROW(JsonTree(whole.substr(0, size), "runs", take_none), Error) << size;
  EXPECT_THROW(JsonTree(whole + "{}", "runs", take_none), Error);
  EXPECT_THROW(JsonTree(whole + '\0', "runs", take_none), Error);
  const auto nested = [](std::size_t depth) {
    return std::string(depth + 1, '[') + std::string(depth + 1, ']');
  };
  EXPECT_NO_THROW(JsonTree(nested(JsonTree::deepest), "runs", take_none));
  EXPECT_THROW(JsonTree(nested(JsonTree::deepest + 1), "runs", take_none), Error);
}

}  // namespace
}  // namespace kpack
