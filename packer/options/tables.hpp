// The arrays of tables in kpack.toml: [[suite]], [[kernel]], [[stage]] and [[accelerator]].
#pragma once

#include <map>
#include <string>
#include <vector>

#include "base/path.hpp"
#include "options/options.hpp"
#include "options/table_reader.hpp"

namespace kpack {

struct TableArray {
  struct Key {
    std::string name;
    ValueKind kind;
    std::string choices;  // Such as "a|b", for ValueKind::choice.
  };

  std::string name;
  std::vector<Key> keys;
  Strings required;
  Strings exactly_one_of;
};

// The keys that each array's tables may have, for the reader and for the schema.
std::vector<TableArray> table_arrays();

// Reads every array of the file's top level into `config`. The file lies in `folder`.
void read_table_arrays(const TableReader& top, const std::string& folder, Config& config);

Strings read_architectures(const TableReader& table, std::string_view key);

// Resolves the paths in kpack.toml, which are relative to the file's folder.
class PathReader {
 public:
  PathReader(std::string folder, std::map<std::string, std::string>& named_paths)
      : folder_(std::move(folder)), named_paths_(named_paths) {}

  [[nodiscard]] std::string locate(const std::string& path) const {
    return path.starts_with('/') || folder_.empty() ? path : join_path(folder_, path);
  }

  // Reads a key that lists inputs. A glob gives every path that it matches. Any other path is
  // added to `named_paths`, so that check_paths() can report a missing file with its line.
  Strings read(const TableReader& table, std::string_view key,
               ValueKind kind = ValueKind::input_paths);

 private:
  std::string folder_;
  std::map<std::string, std::string>& named_paths_;
};

}  // namespace kpack
