#pragma once

#include <toml++/toml.h>

#include <algorithm>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "base/error.hpp"
#include "base/format.hpp"
#include "base/text.hpp"
#include "base/user_input.hpp"

namespace kpack {

// Reads the TOML file `path`. A syntax error throws, with its line and column.
toml::table parse_toml(const std::string& path);

// Returns "FILE:LINE:COLUMN".
inline std::string place_of(const toml::source_region& source) {
  return sformat("{}:{}:{}", source.path ? *source.path : "", source.begin.line,
                 source.begin.column);
}

// Reads typed values from one table of a TOML file. A missing key gives an empty result. A value of
// the wrong type throws, with its line and column.
class TableReader {
 public:
  // Throws if the table has a key that is not in `keys`, and suggests the nearest of `keys`.
  TableReader(const toml::table& table, const Strings& keys) : table_(table) {
    for (const auto& [key, value] : table) {
      if (contains(keys, key.str())) continue;
      NearestMatch nearest(key.str());
      for (const auto& known : keys) nearest.offer(known);
      throw Error(sformat("{}: there is no key {} here", place_of(key.source()), key.str()),
                  nearest.hint("choose from " + join(keys, ", ")));
    }
  }

  [[nodiscard]] bool has(std::string_view key) const { return table_.contains(key); }
  [[nodiscard]] bool is_table(std::string_view key) const { return table_[key].is_table(); }
  [[nodiscard]] bool is_empty_list(std::string_view key) const {
    return table_[key].is_array() && table_[key].as_array()->empty();
  }
  // "FILE:LINE:COLUMN" of the key's value, or of the table if the key is missing.
  [[nodiscard]] std::string place(std::string_view key = {}) const {
    return place_of(has(key) ? table_.get(key)->source() : table_.source());
  }

  // The same for the item at `index` of a list.
  [[nodiscard]] std::string place(std::string_view key, std::size_t index) const {
    const toml::node* item = table_[key][index].node();
    return item != nullptr ? place_of(item->source()) : place(key);
  }

  [[nodiscard]] Error error(std::string_view key, std::string_view problem,
                            std::string hint) const {
    return Error(sformat("{}: {} {}", place(key), key, problem), std::move(hint));
  }

  [[nodiscard]] std::optional<std::string> text(std::string_view key) const {
    if (has(key) && !table_[key].is_string()) throw error(key, "must be text", "put it in quotes");
    return table_[key].value<std::string>();
  }

  [[nodiscard]] std::string required_text(std::string_view key) const {
    std::string value = text(key).value_or("");
    if (value.empty()) throw error(key, "is missing", sformat("add {} = \"…\"", key));
    return value;
  }

  // A string, or a number converted to a string.
  [[nodiscard]] std::optional<std::string> text_or_number(std::string_view key) const {
    if (!table_[key].is_number()) return text(key);
    return sformat("{}", table_[key].value<double>().value_or(-1));
  }

  [[nodiscard]] std::optional<std::string> choice(std::string_view key,
                                                  const Strings& choices) const {
    auto value = text(key);
    if (!value || contains(choices, *value)) return value;
    throw error(key, "cannot be " + *value, "choose from " + join(choices, ", "));
  }

  [[nodiscard]] bool boolean(std::string_view key) const {
    if (has(key) && !table_[key].is_boolean())
      throw error(key, "must be true or false", "write it without quotes");
    return table_[key].value_or(false);
  }

  // A list of strings, or a single string.
  [[nodiscard]] Strings texts(std::string_view key) const {
    const toml::array* array = table_[key].as_array();
    if (array == nullptr) return has(key) ? Strings{*text(key)} : Strings{};
    Strings values;
    for (const toml::node& node : *array) {
      if (!node.is_string()) throw error(key, "must be a list of texts", "put each in quotes");
      values.push_back(node.as_string()->get());
    }
    return values;
  }

  // A list of integers, or a single integer.
  [[nodiscard]] std::vector<int> numbers(std::string_view key, int least, int most) const {
    std::vector<int> values;
    const auto add = [&](const toml::node& node) {
      const auto value = node.value_exact<std::int64_t>();
      if (!value || *value < least || *value > most) {
        throw error(key, "is out of range, or is not a whole number",
                    sformat("choose from {} to {}", least, most));
      }
      values.push_back(static_cast<int>(*value));
    };
    if (const toml::array* array = table_[key].as_array()) {
      std::for_each(array->begin(), array->end(), add);
    } else if (has(key)) {
      add(*table_.get(key));
    }
    return values;
  }

  // A list of words, or a single string that is split as a shell would split it.
  [[nodiscard]] Strings command(std::string_view key) const {
    if (!table_[key].is_string()) return texts(key);
    if (auto parts = shell_words(text(key).value())) return *parts;
    throw error(key, "has a quote that is not closed", "close it, or give a list of words");
  }

  // A table of strings, integers and booleans, as names and texts in the order of the file.
  [[nodiscard]] std::vector<std::pair<std::string, std::string>> pairs(std::string_view key) const {
    const auto [table, names] = inner(key);
    std::vector<std::pair<std::string, std::string>> values;
    for (const auto& name : names) {
      const auto node = table.table_[name];
      // As a number, the version 1.10 would turn into 1.1.
      if (node.is_floating_point()) throw table.error(name, "must be text", "put it in quotes");
      values.emplace_back(name, node.is_boolean()   ? (node.value_or(false) ? "true" : "false")
                                : node.is_integer() ? std::to_string(node.value_or(std::int64_t{}))
                                                    : table.text(name).value());
    }
    return values;
  }

  // The result of pairs(), with each pair as NAME=VALUE.
  [[nodiscard]] Strings assignments(std::string_view key) const {
    Strings texts;
    for (const auto& [name, value] : pairs(key)) {
      if (name.empty() || name.find_first_of("= \t") != std::string::npos)
        throw error(key, sformat("has \"{}\", which is not a valid name", name), "correct it");
      texts.push_back(sformat("{}={}", name, value));
    }
    return texts;
  }

  // A table whose values command() reads.
  [[nodiscard]] std::vector<std::pair<std::string, Strings>> commands(std::string_view key) const {
    const auto [table, names] = inner(key);
    std::vector<std::pair<std::string, Strings>> values;
    for (const auto& name : names) values.emplace_back(name, table.command(name));
    return values;
  }

  // The table [key], which may have only `keys`. A missing table reads as an empty one.
  [[nodiscard]] TableReader table(std::string_view key, const Strings& keys) const {
    return {inner(key).first.table_, keys};
  }

  // The tables [key.NAME], by name. Each table may have only `keys`.
  [[nodiscard]] std::vector<std::pair<std::string, TableReader>> named_tables(
      std::string_view key, const Strings& keys) const {
    const auto [table, names] = inner(key);
    std::vector<std::pair<std::string, TableReader>> readers;
    for (const auto& name : names) {
      if (!table.is_table(name))
        throw table.error(name, "must be a table", sformat("start it with [{}.NAME]", key));
      readers.emplace_back(name, TableReader(*table.table_[name].as_table(), keys));
    }
    return readers;
  }

  // The tables [[key]]. Each table may have only `keys`.
  [[nodiscard]] std::vector<TableReader> tables(std::string_view key, const Strings& keys) const {
    std::vector<TableReader> readers;
    if (!has(key)) return readers;
    if (!table_[key].is_array_of_tables()) {
      throw error(key, "must be a list of tables", sformat("start each with [[{}]]", key));
    }
    for (const toml::node& node : *table_[key].as_array())
      readers.emplace_back(*node.as_table(), keys);
    return readers;
  }

 private:
  // A reader for a nested table whose keys the user chooses, and those keys in the file's order.
  [[nodiscard]] std::pair<TableReader, Strings> inner(std::string_view key) const {
    static const toml::table empty;
    if (has(key) && !is_table(key))
      throw error(key, "must be a table", sformat("write {} = {{ NAME = … }}", key));
    const toml::table* given = table_[key].as_table();
    const toml::table& table = given != nullptr ? *given : empty;
    Strings keys;
    for (const auto& item : table) keys.emplace_back(item.first.str());
    std::ranges::sort(keys, [&](const auto& left, const auto& right) {
      return table.get(left)->source().begin < table.get(right)->source().begin;
    });
    return {TableReader(table, keys), keys};
  }

  const toml::table& table_;
};

}  // namespace kpack
