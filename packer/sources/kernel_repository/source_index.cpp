#include "sources/kernel_repository/source_index.hpp"

#include <utility>

#include "base/digest.hpp"
#include "base/files.hpp"
#include "base/user_input.hpp"
#include "model/file_info.hpp"

namespace kpack {

SourceIndex::SourceIndex(std::string top, const Strings& listed) : top_(std::move(top)) {
  for (const auto& path : plain_files_below(top_)) by_name_[name_of(path)].insert(path);
  for (const auto& path : listed) {
    if (is_file(path)) by_name_[name_of(path)].insert(path);
  }
}

const SourceIndex::Scan& SourceIndex::scan(const std::string& path) const {
  const auto [known, is_new] = scans_.try_emplace(path);
  if (!is_new) return known->second;
  const std::string text = read_file(path);
  known->second.digest = digest_of(text).hex();
  for (const auto& line : lines_of(text)) {
    if (!trim(line).starts_with('#')) continue;
    // A #define counts too, since a macro may hold the name of a header.
    const Strings parts = split(line, "\"<>");
    if (parts.size() > 2) known->second.included_names.push_back(name_of(parts[1]));
  }
  return known->second;
}

std::set<std::string> SourceIndex::needed_by(const std::string& source) const {
  std::set<std::string> needed{source};
  for (Strings waiting{source}; !waiting.empty();) {
    const Scan& next = scan(waiting.back());
    waiting.pop_back();
    for (const auto& name : next.included_names) {
      if (!by_name_.contains(name)) continue;
      for (const auto& path : by_name_.at(name)) {
        if (needed.insert(path).second) waiting.push_back(path);
      }
    }
  }
  return needed;
}

std::string SourceIndex::digest_for(const std::string& source) const {
  std::string all;
  for (const auto& path : needed_by(source)) all += inner_path(path) + scan(path).digest;
  return digest_of(all).hex();
}

void write_if_changed(const std::string& path, std::string_view text) {
  if (try_read_file(path) == text) return;
  make_folders(parent_of(path));
  AtomicFile file(path, 0666);
  file.file().write(text);
  file.commit(AtomicFile::Sync::no);
}

}  // namespace kpack
