#include "loader/path_map.hpp"

#include <linux/limits.h>
#include <unistd.h>

#include <array>
#include <atomic>

#include "base/path_in_text.hpp"
#include "loader/plan.hpp"
#include "loader/system_calls.hpp"
#include "loader/text_buffer.hpp"

namespace kpack::loader {
namespace {

struct Pair {
  std::string_view old_path;
  std::string_view new_path;
  bool is_mounted;  // A mount namespace has made the old path work already.
};

struct Table {
  std::span<Pair> pairs;  // An old path comes before any that it lies within.
  std::array<std::string_view, 2>
      kept;  // The cache and the output, which may lie in an old folder.
};

// The plan's paths start at the program's folder, and go up only at their front.
std::string_view absolute(std::string_view path, char* room) {
  const long length = system_call(SYS_readlinkat, AT_FDCWD, address_of("/proc/self/exe"),
                                  address_of(room), PATH_MAX - 1);
  std::string_view folder(room, length > 0 ? static_cast<std::size_t>(length) : 0);
  for (;; path.remove_prefix(path.size() < 3 ? path.size() : 3)) {
    folder = {room, folder.rfind('/') + 1 > 1 ? folder.rfind('/') : 0};
    if (path != ".." && !path.starts_with("../")) break;
  }
  TextBuffer rest({room + folder.size(), PATH_MAX - folder.size()});
  if (!path.empty() && path != ".") rest << "/" << path;
  return room;
}

Table* read_table() {
  const Plan plan = Plan::read();
  std::size_t count = 0;
  Record record;
  for (Plan rest = plan; rest.pop(record);) count += record.tag == Tag::moved ? 1 : 0;
  char* memory = allocate(sizeof(Table) + count * (sizeof(Pair) + PATH_MAX));
  if (memory == nullptr) return nullptr;
  auto* table = reinterpret_cast<Table*>(memory);
  auto* pairs = reinterpret_cast<Pair*>(table + 1);
  char* room = reinterpret_cast<char*>(pairs + count);
  count = 0;
  for (Plan rest = plan; rest.pop(record);) {
    if (record.tag != Tag::moved) continue;
    const std::string_view path = absolute(record.value, room + count * PATH_MAX);
    if (exists(path.data()))
      pairs[count++] = {record.key, path, is_same_file(record.key.data(), path.data())};
  }
  table->pairs = {pairs, count};
  if (const char* cache = plan.find(Tag::cache)) table->kept[0] = cache;
  for (char** entry = environ; entry != nullptr && *entry != nullptr; ++entry) {
    if (const char* output = value_of(*entry, "KPACK_OUTPUT_DIR")) table->kept[1] = output;
  }
  return table;
}

// Another library's constructor may open a file before ours has run. Two threads may both read it.
const Table& table() {
  static constinit const Table none{};
  static constinit std::atomic<Table*> known;
  if (known == nullptr) known = read_table();
  return known != nullptr ? *known : none;
}

[[gnu::constructor]] void start() {
  table();
}

const Pair* pair_at(std::string_view text, std::size_t at) {
  for (const Pair& pair : table().pairs) {
    if (!has_path_at(text, at, pair.old_path)) continue;
    for (const std::string_view kept : table().kept) {
      if (kept.size() >= pair.old_path.size() && has_path_at(text, at, kept)) return nullptr;
    }
    return pair.is_mounted ? nullptr : &pair;
  }
  return nullptr;
}

bool is_whole_start(std::string_view path, std::string_view start) {
  return path.starts_with(start) && (path.size() == start.size() || path[start.size()] == '/');
}

std::size_t replace_start(const char* path, std::string_view from, std::string_view to,
                          char* room) {
  const std::string_view rest = path + from.size();
  const std::size_t size = to.size() + rest.size() + 1;
  if (room != nullptr) TextBuffer({room, size}) << to << rest;
  return size;
}

}  // namespace

std::size_t map_path(const char* path, char* room) {
  const Pair* pair = path != nullptr && path[0] == '/' ? pair_at(path, 0) : nullptr;
  if (pair == nullptr || !is_whole_start(path, pair->old_path)) return 0;
  return replace_start(path, pair->old_path, pair->new_path, room);
}

std::size_t map_path_back(const char* path, char* room) {
  const Pair* best = nullptr;
  for (const Pair& pair : table().pairs) {
    if (path == nullptr || !is_whole_start(path, pair.new_path)) continue;
    if (best == nullptr || pair.new_path.size() > best->new_path.size()) best = &pair;
  }
  return best != nullptr ? replace_start(path, best->new_path, best->old_path, room) : 0;
}

std::size_t map_text(const char* text, char* room) {
  const std::string_view whole = text != nullptr ? text : "";
  std::size_t size = 0;
  bool changed = false;
  for (std::size_t at = 0; at <= whole.size();) {
    const Pair* pair = at < whole.size() && whole[at] == '/' ? pair_at(whole, at) : nullptr;
    for (const char c : pair != nullptr ? pair->new_path : std::string_view(whole.data() + at, 1)) {
      if (room != nullptr) room[size] = c;
      ++size;
    }
    at += pair != nullptr ? pair->old_path.size() : 1;
    changed |= pair != nullptr;
  }
  return changed ? size : 0;
}

}  // namespace kpack::loader
