// JSON to read from, as one flat array of values. nlohmann-json parses it. Its own tree takes an
// allocation for each key and value, which slows a large merge.
#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

namespace kpack {

// A value lives within its tree, followed by all that it holds. Asking it for what it is not
// throws.
class JsonValue {
 public:
  class Iterator {
   public:
    explicit Iterator(const JsonValue* at) : at_(at) {}
    const JsonValue& operator*() const { return *at_; }
    void operator++() { at_ += at_->extent_; }
    bool operator==(const Iterator&) const = default;

   private:
    const JsonValue* at_;
  };

  // A member that is missing reads as null, and null as an empty text or list. One that is there
  // twice throws, since readers differ on which counts.
  const JsonValue& operator[](std::string_view key) const;
  [[nodiscard]] const JsonValue& at(std::string_view key) const;  // It must be there.

  [[nodiscard]] bool is_null() const { return kind_ == Kind::null; }
  [[nodiscard]] std::string_view text() const;
  [[nodiscard]] bool flag() const;
  [[nodiscard]] double number() const;
  [[nodiscard]] std::uint32_t whole_number() const;

  // The items of a list.
  [[nodiscard]] Iterator begin() const;
  [[nodiscard]] Iterator end() const { return Iterator(this + extent_); }
  [[nodiscard]] std::size_t size() const;

 private:
  friend class JsonBuilder;
  enum class Kind : std::uint8_t { null, flag, number, text, list, object };

  void expect(Kind kind, const char* what) const;

  std::string_view key_;
  std::string_view text_;
  double number_ = 0;
  std::size_t extent_ = 1;  // Itself and all within it.
  Kind kind_ = Kind::null;
};

class JsonTree {
 public:
  using Take = std::function<void(const JsonValue&, std::string_view source)>;

  static constexpr std::size_t deepest = 16;

  // Each object in the top's list of this name is given to `take` as soon as it ends, and is not
  // kept. Throws for text that is not JSON, or is nested too deeply.
  JsonTree(std::string_view text, std::string_view list, const Take& take);
  JsonTree(const JsonTree&) = delete;
  JsonTree& operator=(const JsonTree&) = delete;

  [[nodiscard]] const JsonValue& top() const { return values_.front(); }

 private:
  std::vector<JsonValue> values_;
  std::string letters_;  // Of all keys and texts.
};

}  // namespace kpack
