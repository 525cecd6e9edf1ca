#pragma once

#include <toml++/toml.h>

#include <optional>
#include <string>
#include <vector>

#include "base/error.hpp"
#include "base/text.hpp"

namespace kpack {

// A syntax error throws, with its line and column.
toml::table parse_toml(const std::string& path);

// Reads typed values from one table of a TOML file. A missing key gives an empty result. A value of
// the wrong type throws, with its line and column.
class TableReader {
 public:
  // Throws if the table has a key that is not in `keys`, and suggests the nearest of `keys`.
  TableReader(const toml::table& table, const Strings& keys);

  [[nodiscard]] bool has(std::string_view key) const { return table_.contains(key); }
  [[nodiscard]] bool is_table(std::string_view key) const { return table_[key].is_table(); }
  // "FILE:LINE:COLUMN" of the key's value, or of the table if the key is missing.
  [[nodiscard]] std::string place(std::string_view key = {}) const;
  [[nodiscard]] Error error(std::string_view key, std::string_view problem, std::string hint) const;

  [[nodiscard]] std::optional<std::string> text(std::string_view key) const;
  [[nodiscard]] std::string required_text(std::string_view key) const;
  // A string, or a number converted to a string.
  [[nodiscard]] std::optional<std::string> text_or_number(std::string_view key) const;
  [[nodiscard]] std::optional<std::string> choice(std::string_view key,
                                                  const Strings& choices) const;
  [[nodiscard]] bool boolean(std::string_view key) const;
  // A list of strings, or a single string.
  [[nodiscard]] Strings texts(std::string_view key) const;
  // A list of integers, or a single integer.
  [[nodiscard]] std::vector<int> numbers(std::string_view key, int least, int most) const;
  // A list of words, or a single string that is split as a shell would split it.
  [[nodiscard]] Strings command(std::string_view key) const;

  // A table of strings, integers and booleans, as names and texts in the order of the file.
  [[nodiscard]] std::vector<std::pair<std::string, std::string>> pairs(std::string_view key) const;
  // The result of pairs(), with each pair as NAME=VALUE.
  [[nodiscard]] Strings assignments(std::string_view key) const;
  // A table whose values command() reads.
  [[nodiscard]] std::vector<std::pair<std::string, Strings>> commands(std::string_view key) const;
  // The tables [key.NAME], by name. Each table may have only `keys`.
  [[nodiscard]] std::vector<std::pair<std::string, TableReader>> named_tables(
      std::string_view key, const Strings& keys) const;
  // The tables [[key]]. Each table may have only `keys`.
  [[nodiscard]] std::vector<TableReader> tables(std::string_view key, const Strings& keys) const;

 private:
  // A reader for a nested table whose keys the user chooses, and those keys in the file's order.
  [[nodiscard]] std::pair<TableReader, Strings> inner(std::string_view key) const;

  const toml::table& table_;
};

}  // namespace kpack
