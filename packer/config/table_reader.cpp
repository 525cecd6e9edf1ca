#include "config/table_reader.hpp"

#include "base/files.hpp"
#include "base/format.hpp"
#include "base/typed_text.hpp"

namespace kpack {
namespace {

constexpr std::size_t largest_file = 16'000'000;

std::string place_of(const toml::source_region& source) {
  return sformat("{}:{}:{}", source.path ? *source.path : "", source.begin.line,
                 source.begin.column);
}

}  // namespace

toml::table parse_toml(const std::string& path) {
  if (Fd::open(path).size() > largest_file) {
    throw Error(sformat("{} is larger than {}", path, human_size(largest_file)), "use globs in it");
  }
  const std::string text = read_file(path);
  if (text.find('\0') != std::string::npos) {
    throw Error(path + " is not plain text", "if it is in UTF-16, save it as UTF-8");
  }
  try {
    return toml::parse(join(lines_of(text), "\n"), path);
  } catch (const toml::parse_error& error) {
    throw Error(sformat("{}: {}", place_of(error.source()), error.description()),
                "it must be TOML, in which text stands in straight quotes");
  }
}

TableReader::TableReader(const toml::table& table, const Strings& keys) : table_(table) {
  for (const auto& [key, value] : table) {
    if (holds(keys, key.str())) continue;
    NearestMatch nearest(key.str());
    for (const auto& known : keys) nearest.offer(known);
    throw Error(sformat("{}: there is no key {} here", place_of(key.source()), key.str()),
                nearest.hint("choose from " + join(keys, ", ")));
  }
}

std::string TableReader::place(std::string_view key) const {
  return place_of(has(key) ? table_.get(key)->source() : table_.source());
}

Error TableReader::error(std::string_view key, std::string_view problem, std::string hint) const {
  return Error(sformat("{}: {} {}", place(key), key, problem), std::move(hint));
}

std::optional<std::string> TableReader::text(std::string_view key) const {
  if (has(key) && !table_[key].is_string()) throw error(key, "must be text", "put it in quotes");
  return table_[key].value<std::string>();
}

std::string TableReader::required_text(std::string_view key) const {
  std::string value = text(key).value_or("");
  if (value.empty()) throw error(key, "is missing", sformat("add {} = \"…\"", key));
  return value;
}

std::optional<std::string> TableReader::text_or_number(std::string_view key) const {
  if (!table_[key].is_number()) return text(key);
  return sformat("{}", table_[key].value<double>().value_or(-1));
}

Strings TableReader::texts(std::string_view key) const {
  const toml::array* array = table_[key].as_array();
  if (array == nullptr) return has(key) ? Strings{*text(key)} : Strings{};
  Strings values;
  for (const toml::node& node : *array) {
    if (!node.is_string()) throw error(key, "must be a list of texts", "put each in quotes");
    values.push_back(node.as_string()->get());
  }
  return values;
}

std::vector<TableReader> TableReader::tables(std::string_view key, const Strings& keys) const {
  std::vector<TableReader> readers;
  if (!has(key)) return readers;
  if (!table_[key].is_array_of_tables()) {
    throw error(key, "must be a list of tables", sformat("start each with [[{}]]", key));
  }
  for (const toml::node& node : *table_[key].as_array())
    readers.emplace_back(*node.as_table(), keys);
  return readers;
}

}  // namespace kpack
