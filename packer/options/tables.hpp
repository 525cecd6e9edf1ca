// The lists of tables in kpack.toml.
#pragma once

#include <map>
#include <string>

#include "options/config.hpp"
#include "options/table_reader.hpp"

namespace kpack {

// Paths in the file are relative to its folder.
class PathReader {
 public:
  PathReader(std::string folder, std::map<std::string, std::string>& named)
      : folder_(std::move(folder)), named_(named) {}

  [[nodiscard]] const std::string& folder() const { return folder_; }
  [[nodiscard]] std::string locate(const std::string& path) const;
  // Of inputs, which are noted for a check. A glob gives all that it matches.
  Strings read(const TableReader& table, std::string_view key);

 private:
  std::string folder_;
  std::map<std::string, std::string>& named_;
};

const Strings& backends();
Strings read_architectures(const TableReader& table, std::string_view key);
void read_tables(const TableReader& top, PathReader& paths, Config& config);

}  // namespace kpack
