#include "paths/split_paths.hpp"

#include <algorithm>
#include <cstring>
#include <unordered_map>
#include <vector>

#include "bundle/layout.hpp"
#include "model/vendor_packing.hpp"

namespace kpack {
namespace {

// Finds pieces of one size in a program, at any offset.
template <typename Word>
class PieceFinder {
 public:
  void add(std::string_view piece, const std::string& path) {
    if (piece.size() < sizeof(Word)) return;
    paths_.emplace(word_at(piece.data()), path);
    may_match_[slot_of(word_at(piece.data()))] = 1;
  }

  void remove(std::string_view piece) {
    if (piece.size() >= sizeof(Word)) paths_.erase(word_at(piece.data()));
  }

  void search(std::string_view bytes, std::set<std::string>& found) const {
    for (std::size_t at = 0; at + sizeof(Word) <= bytes.size(); ++at) {
      const Word word = word_at(bytes.data() + at);
      if (may_match_[slot_of(word)] == 0) continue;
      for (auto [each, last] = paths_.equal_range(word); each != last; ++each)
        found.insert(each->second);
    }
  }

 private:
  static Word word_at(const char* bytes) {
    Word word = 0;
    std::memcpy(&word, bytes, sizeof word);
    return word;
  }
  static std::size_t slot_of(Word word) { return word * std::uint64_t{0x9E3779B97F4A7C15} >> 48U; }

  std::unordered_multimap<Word, std::string> paths_;
  std::vector<char> may_match_ = std::vector<char>(65536);
};

// Calls `visit` with each text that ends in the last name of `path`, however the path is written,
// and starts early enough for its first eight bytes to include the slash before that name.
template <typename Visit>
void for_each_piece(const std::string& path, const Visit& visit) {
  const std::string name = name_of(path);
  for (const std::string& folder : {parent_of(path), std::string("/../../..")}) {
    const std::string text = join({folder, name, ""}, "/");
    for (std::size_t before = 0; before <= std::min<std::size_t>(6, folder.size()); ++before)
      visit(std::string_view(text).substr(folder.size() - before));
  }
}

}  // namespace

std::set<std::string> held_in_pieces(const Strings& candidates, const Strings& known,
                                     const FileSet& files) {
  PieceFinder<std::uint64_t> long_pieces;
  PieceFinder<std::uint32_t> short_pieces;  // In constants, four letters would match by chance.
  for (const auto& path : candidates) {
    for_each_piece(path, [&](std::string_view piece) { long_pieces.add(piece, path); });
    long_pieces.add(name_of(path) + "/", path);
    short_pieces.add(name_of(path) + "/", path);
    short_pieces.add("../" + name_of(path), path);
  }
  for (const auto& path : known)
    for_each_piece(path, [&](std::string_view piece) { long_pieces.remove(piece); });

  std::set<std::string> found;
  for (const auto& [entry, file] : files.info) {
    if (candidates.empty() || file.elf == nullptr || !layout::is_the_users(entry) ||
        is_closed_source_library(file.elf->soname))
      continue;
    file.elf->for_each_constant([&](std::string_view bytes) { long_pieces.search(bytes, found); });
    file.elf->for_each_instruction([&](std::string_view bytes) {
      long_pieces.search(bytes, found);
      short_pieces.search(bytes, found);
    });
  }
  return found;
}

}  // namespace kpack
