// The values of a bundle's flags. Each throws Fault::usage, and names the flag.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "base/environment.hpp"
#include "run/selection.hpp"

namespace kpack {

std::size_t parse_count(std::string_view flag, const std::string& text, std::size_t least,
                        std::size_t most);
// A number, with `s`, `m` or `h` or without.
double parse_seconds(std::string_view flag, const std::string& text);
std::size_t parse_workers(std::string_view flag, const std::string& text);
// "random" gives a new one.
unsigned parse_seed(std::string_view flag, const std::string& text);
Strings parse_device_list(const std::string& text);
Shard parse_shard(const std::string& text);
// That of GTEST_TOTAL_SHARDS and GTEST_SHARD_INDEX.
Shard inherited_shard(const Environment& environment);
// Empty for "auto".
std::optional<bool> parse_colour(std::string_view flag, const std::string& text);
// The path that GoogleTest would write to.
std::string parse_gtest_output(const std::string& text, const std::string& command);
// Not a flag, taken for a path that was left out.
std::string parse_output_path(std::string_view flag, const std::string& text);
// With {host} and {shard} replaced.
std::string fill_in_path(const std::string& path, const std::string& host, const Shard& shard);
// Slurm's name for this node, or else its own.
std::string usual_host_name(const Environment& environment);
// Its words, of which the first is a program's absolute path.
Strings parse_wrapper(const std::string& text);

}  // namespace kpack
