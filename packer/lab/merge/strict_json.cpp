#include "lab/merge/strict_json.hpp"

#include <cmath>
#include <limits>
#include <utility>

#include "base/format.hpp"

namespace kpack {
namespace {

constexpr std::size_t deepest = 16;  // The library copies and prints values by recursion.

// Builds a Json from the events of nlohmann's SAX parser. Json::parse() would not do: it keeps only
// the last of two members with one name, and with a callback it takes quadratic time on a list.
class ReportParser {
 public:
  static Json parse(std::string_view text, TakeRun take_run) {
    // The library would take a NUL for the end of the text, and ignore what follows.
    if (text.find('\0') != std::string_view::npos) throw malformed("it contains a NUL byte");
    ReportParser parser;
    parser.take_run_ = std::move(take_run);
    Json::sax_parse(text, &parser);
    return std::move(parser.top_);
  }

  bool null() { return add(nullptr); }
  bool boolean(bool value) { return add(value); }
  bool number_integer(std::int64_t value) { return add(value); }
  bool number_unsigned(std::uint64_t value) { return add(value); }
  bool number_float(double value, const std::string& /*text*/) { return add(value); }
  bool string(const std::string& text) { return add(text); }
  static bool binary(const Json::binary_t& /*bytes*/) { return false; }  // JSON has no such value.
  bool start_array(std::size_t /*size*/) { return add(Json::value_t::array); }
  bool start_object(std::size_t /*size*/) { return add(Json::value_t::object); }

  bool key(const std::string& name) {
    auto& members = members_of(*open_.back());
    members.reserve(16);  // Enough for any object that kpack writes. Growing copies every member.
    members.emplace_back(name, nullptr);
    return true;
  }

  bool end_array() {
    open_.pop_back();
    return true;
  }

  bool end_object() {
    open_.pop_back();
    if (open_.size() == 2 && open_[1]->is_array() && top_.is_object() &&
        members_of(top_).back().first == "runs") {
      take_run_(open_[1]->back());
      open_[1]->erase(open_[1]->size() - 1);
    }
    return true;
  }

  static bool parse_error(std::size_t /*position*/, const std::string& /*token*/,
                          const Json::exception& error) {
    throw malformed(error.what());
  }

 private:
  static Json::object_t& members_of(Json& object) { return object.get_ref<Json::object_t&>(); }

  bool add(Json value) {
    Json* added = &top_;
    if (!open_.empty()) {
      Json& parent = *open_.back();
      added = parent.is_array() ? &parent.emplace_back() : &members_of(parent).back().second;
    }
    added->swap(value);
    if (added->is_structured()) open_.push_back(added);
    if (open_.size() > deepest + 1) throw Error("it is nested too deeply");
    return true;
  }

  TakeRun take_run_;
  Json top_;
  std::vector<Json*> open_;  // The lists and objects that have begun and not yet ended.
};

}  // namespace

Error malformed(std::string_view why) {
  return Error(sformat("it is cut short, or is not a kpack report ({})", why.substr(0, 160)));
}

Json parse_report(std::string_view text, TakeRun take_run) {
  return ReportParser::parse(text, std::move(take_run));
}

void check_type(const Json& value, std::string_view name, std::string_view type) {
  if (value.type_name() != type) throw malformed(sformat("{} must be of type {}", name, type));
}

const Json& optional_member(const Json& object, std::string_view key, std::string_view type) {
  static const Json missing;
  if (!object.is_object())
    throw malformed(sformat("the value that should have {} is not an object", key));
  const Json* found = &missing;
  for (const auto& [name, value] : object.get_ref<const Json::object_t&>()) {
    if (name != key) continue;
    if (found != &missing) throw malformed(sformat("{} is given twice", key));
    found = &value;
  }
  if (!found->is_null()) check_type(*found, key, type);
  return *found;
}

const Json& member(const Json& object, std::string_view key, std::string_view type) {
  const Json& value = optional_member(object, key, type);
  if (value.is_null()) throw malformed(sformat("{} is missing", key));
  return value;
}

std::string text_at(const Json& object, std::string_view key) {
  const Json& value = optional_member(object, key, "string");
  return value.is_null() ? "" : printable(value.get_ref<const std::string&>());
}

Strings texts_at(const Json& object, std::string_view key) {
  Strings texts;
  for (const Json& item : optional_member(object, key, "array")) {
    check_type(item, key, "string");
    texts.push_back(printable(item.get_ref<const std::string&>()));
  }
  return texts;
}

std::uint32_t as_count(const Json& value, std::string_view key) {
  const double number = value.is_number() ? value.get<double>() : -1;
  if (number < 0 || number > std::numeric_limits<std::uint32_t>::max() ||
      number != std::floor(number))
    throw malformed(sformat("{} is out of range", key));
  return static_cast<std::uint32_t>(number);
}

std::uint32_t count_at(const Json& object, std::string_view key) {
  return as_count(member(object, key, "number"), key);
}

std::vector<std::size_t> counts_at(const Json& object, std::string_view key) {
  std::vector<std::size_t> counts;
  for (const Json& item : optional_member(object, key, "array"))
    counts.push_back(as_count(item, key));
  return counts;
}

}  // namespace kpack
