#include "run/skip_file.hpp"

#include <unistd.h>

#include <algorithm>
#include <array>

#include "base/error.hpp"
#include "base/fd.hpp"
#include "base/format.hpp"
#include "base/user_input.hpp"
#include "gpu/architecture.hpp"

namespace kpack {
namespace {

constexpr std::size_t largest_file = 64'000'000;

// The file may be a pipe, as from <(...), which has no size to check beforehand.
std::string read_text(const std::string& path) {
  const Fd file = Fd::open(path);
  std::string text;
  std::array<char, 16384> buffer{};
  while (const ssize_t got = read(file.get(), buffer.data(), buffer.size())) {
    if (got < 0) throw os_error("read", path);
    const std::string_view bytes(buffer.data(), static_cast<std::size_t>(got));
    if (bytes.find('\0') != std::string_view::npos) {
      throw Error(path + " is not plain text", "if it is in UTF-16, save it as UTF-8");
    }
    text += bytes;
    if (text.size() > largest_file) {
      throw Error(sformat("{} is larger than {}", path, human_size(largest_file)),
                  "name whole suites, or use wildcards");
    }
  }
  return text;
}

// The reason starts at a `#` after a blank, but not before a digit: "regression #12" may be a name.
std::size_t start_of_reason(std::string_view line) {
  for (std::size_t at = 0; at < line.size(); ++at) {
    if (line[at] != ' ' && line[at] != '\t') continue;
    const std::string next(line.substr(at + 1, 2));
    if (matches_any({"#", "#[!0-9]"}, next)) return at;
  }
  return line.size();
}

// Moves a leading "[NAME, PATTERN*]" from the entry's id to its architectures.
void take_architectures(SkipEntry& entry) {
  const auto end = entry.id.find(']');
  if (!entry.id.starts_with('[') || end == std::string::npos) return;
  for (const auto& typed : words(replace_all(lower_case(entry.id.substr(1, end - 1)), ",", " "))) {
    const auto matches = [&](const std::string& known) { return matches_wildcards(typed, known); };
    const Strings& known = known_architectures();
    const std::string name =
        std::any_of(known.begin(), known.end(), matches) ? typed : parse_architecture(typed);
    if (name.empty()) {
      throw usage_error(sformat("{}: there is no architecture {}", entry.place, typed),
                        "choose from " + join(known, ", "));
    }
    entry.architectures.push_back(name);
  }
  entry.id = std::string(trim(entry.id.substr(end + 1)));
  if (entry.id.empty() || entry.architectures.empty()) {
    throw usage_error(entry.place + ": the line lacks its architectures or its id",
                      "write [sm_90] suite::Case, or [sm_90] * for every test");
  }
}

}  // namespace

bool SkipEntry::applies_to(const Strings& present) const {
  for (const auto& pattern : architectures) {
    for (const auto& name : present) {
      if (matches_wildcards(pattern, plain_name(name)) ||
          (contains(pattern, ":") && runs_on(pattern, name)))
        return true;
    }
  }
  return architectures.empty();
}

std::vector<SkipEntry> read_skip_file(const std::string& path) {
  Strings lines;
  try {
    lines = lines_of(read_text(path));
  } catch (const Error& error) {
    throw usage_error(error.what(),
                      error.hint().empty() ? "give --skip-file a file" : error.hint());
  }
  std::vector<SkipEntry> entries;
  for (std::size_t number = 1; number <= lines.size(); ++number) {
    const std::string_view line = trim(lines[number - 1]);
    if (line.empty() || line.starts_with('#')) continue;
    const auto comment = start_of_reason(line);
    const std::string_view reason = trim(line.substr(std::min(comment + 2, line.size())));
    const std::string place = sformat("{}:{}", path, number);
    entries.push_back({std::string(trim(line.substr(0, comment))),
                       reason.empty() ? "named in " + path : std::string(reason), place});
    take_architectures(entries.back());
  }
  return entries;
}

}  // namespace kpack
