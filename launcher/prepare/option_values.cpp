#include "prepare/option_values.hpp"

#include <sys/utsname.h>
#include <cstdlib>
#include <map>

#include "base/digest.hpp"
#include "base/error.hpp"
#include "base/files.hpp"
#include "base/format.hpp"
#include "base/parallel.hpp"
#include "base/path.hpp"
#include "base/user_input.hpp"
#include "prepare/auto_shard.hpp"

namespace kpack {
namespace {

constexpr std::size_t most_workers = 4096;

Error bad_value(std::string_view flag, const std::string& text, const std::string& hint) {
  return usage_error(sformat("{} cannot be {}", flag, shell_quote(text)), hint);
}

std::optional<std::size_t> number_in(std::string_view text, std::size_t least, std::size_t most) {
  const auto number = whole_number(trim(text));
  return number && *number >= least && *number <= most ? number : std::nullopt;
}

}  // namespace

std::size_t parse_count(std::string_view flag, const std::string& text, std::size_t least,
                        std::size_t most) {
  if (const auto number = number_in(text, least, most)) return *number;
  throw bad_value(flag, text, sformat("give a whole number from {} to {}", least, most));
}

double parse_seconds(std::string_view flag, const std::string& text) {
  if (const auto seconds = parse_duration(text)) return *seconds;
  throw bad_value(flag, text, "give seconds, as in 90 or 0.5, or 30m or 2h; 0 is no limit");
}

// As in pytest-xdist, -n 0 runs nothing side by side.
std::size_t parse_workers(std::string_view flag, const std::string& text) {
  if (text == "auto" || text == "logical") return usable_cores();
  if (flag == "-n" && text == "0") return 1;
  if (const auto number = number_in(text, 1, most_workers)) return *number;
  throw bad_value(flag, text, sformat("give auto, or a whole number from 1 to {}", most_workers));
}

unsigned parse_seed(std::string_view flag, const std::string& text) {
  return static_cast<unsigned>(text == "random" ? 1 + digest_of(unique_name()).low % largest_seed
                                                : parse_count(flag, text, 1, largest_seed));
}

Strings parse_device_list(const std::string& text) {
  Strings items = words(replace_all(text, ",", " "));
  if (items.empty()) throw bad_value("--gpus", text, "give numbers or UUIDs, as in 4,5");
  return items;
}

Shard parse_shard(const std::string& text) {
  const Strings parts = split(text, "/");
  const auto count = parts.size() == 2 ? number_in(parts[1], 1, most_shards) : std::nullopt;
  if (text == "auto" || (count && parts[0] == "auto"))
    return auto_shard(Environment::inherited(), count);
  const auto index = count ? number_in(parts[0], 1, *count) : std::nullopt;
  if (!index) {
    throw bad_value(
        "--shard", text,
        sformat("give auto, or I/N, as in 2/4: I counts from 1 to N, and N is at most {}",
                most_shards));
  }
  return {*index, *count};
}

Shard inherited_shard(const Environment& environment) {
  const auto total = environment.get("GTEST_TOTAL_SHARDS");
  const auto index = environment.get("GTEST_SHARD_INDEX");
  if (!total && !index) return {};
  const auto count = parse_count("GTEST_TOTAL_SHARDS", total.value_or(""), 1, most_shards);
  return {1 + parse_count("GTEST_SHARD_INDEX", index.value_or(""), 0, count - 1), count, true};
}

std::optional<bool> parse_colour(std::string_view flag, const std::string& text) {
  if (text == "auto") return std::nullopt;
  if (matches_any({"yes", "always", "true", "1"}, text)) return true;
  if (matches_any({"no", "never", "false", "0"}, text)) return false;
  throw bad_value(flag, text, "give yes, no or auto");
}

std::string parse_gtest_output(const std::string& text, const std::string& command) {
  if (text == "xml") return "test_detail.xml";
  if (!text.starts_with("xml:")) {
    throw bad_value("--gtest_output", text, "give xml:FILE for JUnit, or use --json FILE");
  }
  std::string path = text.substr(4);
  if (!path.ends_with('/')) return path;
  std::string free = sformat("{}{}.xml", path, name_of(command));
  for (int number = 1; link_status_of(free); ++number) {
    free = sformat("{}{}_{}.xml", path, name_of(command), number);
  }
  return free;
}

std::string parse_output_path(std::string_view flag, const std::string& text) {
  if (!text.starts_with('-')) return text;
  throw bad_value(flag, text, sformat("give it a path; for one of that name, write ./{}", text));
}

std::string fill_in_path(const std::string& path, const std::string& host, const Shard& shard) {
  return replace_all(replace_all(path, "{shard}", std::to_string(shard.index)), "{host}",
                     replace_all(host, "/", "_"));
}

std::string usual_host_name(const Environment& environment) {
  utsname system{};
  uname(&system);
  return environment.get("SLURMD_NODENAME").value_or(system.nodename);
}

Strings parse_wrapper(const std::string& text) {
  auto parts = shell_words(text);
  if (!parts) throw bad_value("--wrapper", text, "close its quotes");
  if (parts->empty()) return {};
  const auto program = find_program(parts->front(), Environment::inherited());
  if (!program) {
    throw usage_error(sformat("the wrapper {} was not found", shell_quote(parts->front())),
                      "give its path, or put it on PATH; to set a variable, start with env");
  }
  parts->front() = *program;
  return *parts;
}

}  // namespace kpack
