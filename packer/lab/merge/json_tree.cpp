#include "lab/merge/json_tree.hpp"

#include <cmath>
#include <limits>
#include <nlohmann/json.hpp>
#include <utility>

#include "base/error.hpp"
#include "base/format.hpp"

namespace kpack {
namespace {

using nlohmann::json;

constexpr JsonValue null_value;

Error malformed(std::string_view why) {
  return Error(sformat("it is cut short, or is no kpack report ({})", why.substr(0, 160)));
}

// The parser tells no positions, so it reads through this, which leaves its place where we see it.
struct Cursor {
  using iterator_category = std::input_iterator_tag;
  using value_type = char;
  using difference_type = std::ptrdiff_t;
  using pointer = const char*;
  using reference = const char&;

  reference operator*() const { return **at; }
  Cursor& operator++() {
    ++*at;
    return *this;
  }
  bool operator==(const Cursor& other) const { return *at == *other.at; }

  const char** at;
};

}  // namespace

// Takes the events of nlohmann-json's SAX interface.
class JsonBuilder {
 public:
  JsonBuilder(std::vector<JsonValue>& values, std::string& letters, std::string_view list,
              const JsonTree::Take& take)
      : values_(values), letters_(letters), list_(list), take_(take) {}

  void parse(std::string_view text) {
    // The parser would take it for the end, and pass over what follows.
    if (text.find('\0') != std::string_view::npos) throw malformed("it holds a NUL byte");
    letters_.reserve(text.size());  // No text grows as it is decoded, so the letters never move.
    at_ = text.data();
    const char* end = text.data() + text.size();
    json::sax_parse(Cursor{&at_}, Cursor{&end}, this);
  }

  bool null() { return add(Kind::null); }
  bool boolean(bool value) { return add(Kind::flag, value ? 1 : 0); }
  bool number_integer(std::int64_t value) { return add(Kind::number, static_cast<double>(value)); }
  bool number_unsigned(std::uint64_t value) {
    return add(Kind::number, static_cast<double>(value));
  }
  bool number_float(double value, const std::string& /*text*/) { return add(Kind::number, value); }
  bool string(const std::string& text) { return add(Kind::text, 0, keep(text)); }
  static bool binary(const json::binary_t& /*bytes*/) { return false; }  // JSON has none.

  bool key(const std::string& text) {
    key_ = keep(text);
    return true;
  }

  bool start_array(std::size_t /*size*/) { return open(Kind::list); }
  bool start_object(std::size_t /*size*/) { return open(Kind::object); }

  bool end_array() {
    close();
    return true;
  }

  bool end_object() {
    const Open object = close();
    if (open_.size() != 2) return true;
    const JsonValue& holder = values_[open_.back().place];
    if (holder.kind_ != Kind::list || holder.key_ != list_) return true;
    take_(values_[object.place], {object.source, at_});
    values_.resize(object.place);
    letters_.resize(object.letters);
    return true;
  }

  static bool parse_error(std::size_t /*position*/, const std::string& /*token*/,
                          const json::exception& error) {
    throw malformed(error.what());
  }

 private:
  using Kind = JsonValue::Kind;

  struct Open {
    std::size_t place;
    std::size_t letters;
    const char* source;  // Its bracket.
  };

  std::string_view keep(const std::string& text) {
    const std::size_t start = letters_.size();
    letters_ += text;
    return {letters_.data() + start, text.size()};
  }

  bool add(Kind kind, double number = 0, std::string_view text = {}) {
    JsonValue& value = values_.emplace_back();
    value.key_ = std::exchange(key_, {});
    value.text_ = text;
    value.number_ = number;
    value.kind_ = kind;
    return true;
  }

  bool open(Kind kind) {
    if (open_.size() > JsonTree::deepest) throw Error("it is nested too deeply");
    open_.push_back({values_.size(), letters_.size(), at_ - 1});
    return add(kind);
  }

  Open close() {
    const Open last = open_.back();
    open_.pop_back();
    values_[last.place].extent_ = values_.size() - last.place;
    return last;
  }

  std::vector<JsonValue>& values_;
  std::string& letters_;
  std::string_view list_;
  const JsonTree::Take& take_;
  const char* at_ = nullptr;
  std::string_view key_;
  std::vector<Open> open_;
};

JsonTree::JsonTree(std::string_view text, std::string_view list, const Take& take) {
  JsonBuilder(values_, letters_, list, take).parse(text);
}

void JsonValue::expect(Kind kind, const char* what) const {
  if (kind_ != kind)
    throw malformed(sformat("{} is not {}", key_.empty() ? "a value" : key_, what));
}

const JsonValue& JsonValue::operator[](std::string_view key) const {
  if (!is_null()) expect(Kind::object, "an object");
  const JsonValue* found = &null_value;
  for (Iterator member(this + 1); member != end(); ++member) {
    if ((*member).key_ != key) continue;
    if (found != &null_value) throw malformed(sformat("{} is given twice", key));
    found = &*member;
  }
  return *found;
}

const JsonValue& JsonValue::at(std::string_view key) const {
  const JsonValue& member = (*this)[key];
  if (member.is_null()) throw malformed(sformat("{} is missing", key));
  return member;
}

std::string_view JsonValue::text() const {
  if (!is_null()) expect(Kind::text, "a text");
  return text_;
}

bool JsonValue::flag() const {
  expect(Kind::flag, "true or false");
  return number_ != 0;
}

double JsonValue::number() const {
  expect(Kind::number, "a number");
  return number_;
}

std::uint32_t JsonValue::whole_number() const {
  if (number() < 0 || number_ > std::numeric_limits<std::uint32_t>::max() ||
      number_ != std::floor(number_))
    throw malformed(sformat("{} is out of range", key_.empty() ? "a number" : key_));
  return static_cast<std::uint32_t>(number_);
}

JsonValue::Iterator JsonValue::begin() const {
  if (!is_null()) expect(Kind::list, "a list");
  return Iterator(this + 1);
}

std::size_t JsonValue::size() const {
  std::size_t count = 0;
  for (Iterator item = begin(); item != end(); ++item) ++count;
  return count;
}

}  // namespace kpack
