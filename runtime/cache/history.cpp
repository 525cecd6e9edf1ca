#include "cache/history.hpp"

#include <algorithm>
#include <cmath>
#include <ctime>

#include "base/bytes.hpp"
#include "base/digest.hpp"
#include "base/files.hpp"

namespace kpack {
namespace {

constexpr time_t max_age = time_t{90} * 24 * 3600;
constexpr double ticks_in_a_second = 1e6;

// Returns `history` as bytes, after a digest of those bytes. A change to this layout needs a new
// file suffix.
std::string encode(const History& history) {
  std::string body;
  for (const auto& [suite, cases] : history) {
    append_text(body, suite);
    append(body, std::uint64_t{cases.size()});
    for (const auto& [name, result] : cases) {
      append_text(body, name);
      append(body, static_cast<std::int64_t>(std::llround(result.seconds * ticks_in_a_second)));
      append(body, static_cast<std::uint8_t>(result.failed));
    }
  }
  return std::string(bytes_of(digest_of(body))) + body;
}

History decode(std::string_view bytes) {
  ByteReader reader(bytes);
  History history;
  if (const auto digest = reader.next<Digest>(); digest != digest_of(bytes.substr(sizeof digest))) {
    return history;
  }
  while (!reader.at_end()) {
    auto& cases = history[reader.next_text()];
    auto left = reader.next<std::uint64_t>();
    for (cases.reserve(std::min<std::uint64_t>(left, bytes.size())); left > 0; --left) {
      PastResult& result = cases[reader.next_text()];
      result.seconds = static_cast<double>(reader.next<std::int64_t>()) / ticks_in_a_second;
      result.failed = reader.next<std::uint8_t>() != 0;
    }
  }
  return history;
}

void remove_old_files(const std::string& folder) {
  for (const auto& path : paths_matching(folder, "*")) {
    const auto status = link_status_of(path);
    if (status && std::time(nullptr) - status->st_mtime > max_age) remove_tree(path);
  }
}

FileLock lock_histories(const Cache& cache) {
  return cache.lock(cache.histories() + ".lock", FileLock::Mode::exclusive);
}

}  // namespace

void clear_histories(const Cache& cache) {
  for (const auto& path : paths_matching(cache.histories(), "*")) {
    if (!is_named_by_digest(name_of(path))) continue;
    const FileLock lock = lock_histories(cache);
    remove_tree(path);
  }
}

HistoryFile::HistoryFile(const Cache& cache, const std::string& bundle_path,
                         const std::string& host_name)
    : cache_(cache),
      path_(join_path(cache.histories(), digest_of(host_name + '\0' + bundle_path).hex() + ".1")) {}

History HistoryFile::read() const {
  try {
    return is_file(path_) ? decode(read_file(path_)) : History{};
  } catch (const Error&) {
    return {};
  }
}

void HistoryFile::update(const std::function<void(History&)>& change) const {
  make_folder(cache_.histories(), S_IRWXU);
  const FileLock lock = lock_histories(cache_);
  History history = read();
  if (history.empty()) remove_old_files(cache_.histories());
  change(history);
  const std::string partial = path_ + ".partial";
  Fd file = Fd::open(partial, O_WRONLY | O_CREAT | O_TRUNC);
  file.write(encode(history));
  file.close();
  rename_file(partial, path_);
}

}  // namespace kpack
