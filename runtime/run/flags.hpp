// The flags of a bundle. Each is declared once, in the table in flags.cpp, from which come the
// launcher's parser and help, and the checks of `kpack run` on the flags that it sends to a host.
#pragma once

#include <span>
#include <string>
#include <string_view>

namespace kpack {

struct Flag {
  // The section of the help. The group also decides which flags may be given together.
  enum class Group { selecting, running, gpus, debugging, console, reports, instead_of_run };
  enum class Takes {
    nothing,
    value,           // If the flag is given twice, the last value wins.
    values,          // Each use adds a value.
    optional_value,  // `value` is then the value that the bare flag stands for.
  };

  Group group;
  std::string_view names;  // "-j,--jobs".
  Takes takes;
  std::string_view value;  // What the help calls the value.
  std::string_view help;
  std::string_view excludes;  // A flag higher in the table that cannot be given with this flag.

  // The first long name, or else the short name.
  [[nodiscard]] std::string name() const;
};

std::span<const Flag> bundle_flags();
// Each long flag may also be written as --kpack-NAME, which no option of the tests is named.
// Returns `word` in the plain spelling.
std::string without_own_prefix(std::string_view word);
// Returns the flag that has `typed` among its names, or null.
const Flag* find_flag(std::string_view typed);

}  // namespace kpack
