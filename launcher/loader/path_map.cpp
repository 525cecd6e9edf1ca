#include "loader/path_map.hpp"

#include <linux/limits.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <string_view>

#include "base/path_in_text.hpp"
#include "loader/plan.hpp"
#include "loader/system_calls.hpp"
#include "loader/text_buffer.hpp"

namespace kpack::loader {
namespace {

struct PathMapping {
  std::string_view old_path;
  std::string_view new_path;
  bool is_mounted;  // A mount namespace already makes the old path work.
};

struct MappingTable {
  // A folder comes before its parents, so the first match is the longest.
  std::span<PathMapping> mappings;
  // The cache and the output folder. They are never redirected, even if they lie under an old path.
  std::array<std::string_view, 2> exempt;
};

// Makes a path from the plan absolute, in `buffer`. Such a path is relative to the program's
// folder, and has ".." only at its start.
std::string_view absolute(std::string_view path, char* buffer) {
  const long length = system_call(SYS_readlinkat, AT_FDCWD, address_of("/proc/self/exe"),
                                  address_of(buffer), PATH_MAX - 1);
  std::string_view folder(buffer, length > 0 ? static_cast<std::size_t>(length) : 0);
  for (;; path.remove_prefix(path.size() < 3 ? path.size() : 3)) {
    folder = {buffer, folder.rfind('/') + 1 > 1 ? folder.rfind('/') : 0};
    if (path != ".." && !path.starts_with("../")) break;
  }
  TextBuffer rest({buffer + folder.size(), PATH_MAX - folder.size()});
  if (!path.empty() && path != ".") rest << "/" << path;
  return buffer;
}

MappingTable* read_table() {
  const Plan plan = Plan::read();
  std::size_t count = 0;
  Record record;
  for (Plan rest = plan; rest.pop(record);) count += record.tag == Tag::moved ? 1 : 0;
  char* memory = allocate(sizeof(MappingTable) + count * (sizeof(PathMapping) + PATH_MAX));
  if (memory == nullptr) return nullptr;
  auto* table = reinterpret_cast<MappingTable*>(memory);
  auto* mappings = reinterpret_cast<PathMapping*>(table + 1);
  char* buffer = reinterpret_cast<char*>(mappings + count);
  count = 0;
  for (Plan rest = plan; rest.pop(record);) {
    if (record.tag != Tag::moved) continue;
    const std::string_view path = absolute(record.value, buffer + count * PATH_MAX);
    if (exists(path.data()))
      mappings[count++] = {record.key, path, is_same_file(record.key.data(), path.data())};
  }
  table->mappings = {mappings, count};
  if (const char* cache = plan.find(Tag::cache)) table->exempt[0] = cache;
  for (char** entry = environ; entry != nullptr && *entry != nullptr; ++entry) {
    if (const char* output = value_of(*entry, "KPACK_OUTPUT_DIR")) table->exempt[1] = output;
  }
  return table;
}

// Reads the table on first use, because another library's constructor may open a file before the
// constructor below has run. If two threads read it at once, either copy will do.
const MappingTable& table() {
  static constinit const MappingTable none{};
  static constinit std::atomic<MappingTable*> known;
  if (known == nullptr) known = read_table();
  return known != nullptr ? *known : none;
}

[[gnu::constructor]] void read_table_early() {
  table();
}

// Returns the mapping whose old path appears in `text` at offset `at`, or null if nothing there
// needs to be redirected.
const PathMapping* mapping_at(std::string_view text, std::size_t at) {
  for (const PathMapping& mapping : table().mappings) {
    if (!has_path_at(text, at, mapping.old_path)) continue;
    for (const std::string_view exempt : table().exempt) {
      if (exempt.size() >= mapping.old_path.size() && has_path_at(text, at, exempt)) return nullptr;
    }
    return mapping.is_mounted ? nullptr : &mapping;
  }
  return nullptr;
}

bool is_under(std::string_view path, std::string_view start) {
  return path.starts_with(start) && (path.size() == start.size() || path[start.size()] == '/');
}

std::size_t replace_prefix(const char* path, std::string_view from, std::string_view to,
                           char* buffer) {
  const std::string_view rest = path + from.size();
  const std::size_t size = to.size() + rest.size() + 1;
  if (buffer != nullptr) TextBuffer({buffer, size}) << to << rest;
  return size;
}

}  // namespace

std::size_t map_path(const char* path, char* buffer) {
  const PathMapping* mapping = path != nullptr && path[0] == '/' ? mapping_at(path, 0) : nullptr;
  if (mapping == nullptr || !is_under(path, mapping->old_path)) return 0;
  return replace_prefix(path, mapping->old_path, mapping->new_path, buffer);
}

std::size_t map_path_back(const char* path, char* buffer) {
  const PathMapping* best = nullptr;
  for (const PathMapping& mapping : table().mappings) {
    if (path == nullptr || !is_under(path, mapping.new_path)) continue;
    if (best == nullptr || mapping.new_path.size() > best->new_path.size()) best = &mapping;
  }
  return best != nullptr ? replace_prefix(path, best->new_path, best->old_path, buffer) : 0;
}

std::size_t map_text(const char* text, char* buffer) {
  const std::string_view whole = text != nullptr ? text : "";
  std::size_t size = 0;
  bool changed = false;
  for (std::size_t at = 0; at <= whole.size();) {
    const PathMapping* mapping =
        at < whole.size() && whole[at] == '/' ? mapping_at(whole, at) : nullptr;
    for (const char c :
         mapping != nullptr ? mapping->new_path : std::string_view(whole.data() + at, 1)) {
      if (buffer != nullptr) buffer[size] = c;
      ++size;
    }
    at += mapping != nullptr ? mapping->old_path.size() : 1;
    changed |= mapping != nullptr;
  }
  return changed ? size : 0;
}

}  // namespace kpack::loader
