#pragma once

#include <toml++/toml.h>

#include <optional>
#include <string>
#include <vector>

#include "base/error.hpp"
#include "base/text.hpp"

namespace kpack {

toml::table parse_toml(const std::string& path);

// One table of a TOML file. Each error gives the line and column.
class TableReader {
 public:
  // Throws for a key that is not among those, and names the nearest that is.
  TableReader(const toml::table& table, const Strings& keys);

  [[nodiscard]] bool has(std::string_view key) const { return table_.contains(key); }
  // Of the key's value or, without that, of the table.
  [[nodiscard]] std::string place(std::string_view key = {}) const;
  [[nodiscard]] Error error(std::string_view key, std::string_view problem, std::string hint) const;

  [[nodiscard]] std::optional<std::string> text(std::string_view key) const;
  [[nodiscard]] std::string required_text(std::string_view key) const;
  // A number is given as text too.
  [[nodiscard]] std::optional<std::string> text_or_number(std::string_view key) const;
  [[nodiscard]] std::optional<std::string> choice(std::string_view key,
                                                  const Strings& choices) const;
  [[nodiscard]] std::optional<bool> flag(std::string_view key) const;
  [[nodiscard]] bool is_table(std::string_view key) const { return table_[key].is_table(); }
  // A table of texts, numbers and booleans, in the order of the file.
  [[nodiscard]] std::vector<std::pair<std::string, std::string>> pairs(std::string_view key) const;
  // The same, as NAME=VALUE.
  [[nodiscard]] Strings assignments(std::string_view key) const;
  // A list of words, or one text to split as a shell would.
  [[nodiscard]] Strings command(std::string_view key) const;
  [[nodiscard]] std::vector<std::pair<std::string, Strings>> commands(std::string_view key) const;
  [[nodiscard]] std::vector<std::pair<std::string, TableReader>> named_tables(
      std::string_view key, const Strings& keys) const;
  [[nodiscard]] std::vector<int> numbers(std::string_view key, int least, int most) const;
  // One text will do for a list.
  [[nodiscard]] Strings texts(std::string_view key) const;
  [[nodiscard]] std::vector<TableReader> tables(std::string_view key, const Strings& keys) const;

 private:
  // With any keys, which it gives in the order of the file.
  [[nodiscard]] std::pair<TableReader, Strings> inner(std::string_view key) const;

  const toml::table& table_;
};

}  // namespace kpack
