#include "cli/flag_hints.hpp"

#include <array>
#include <utility>

#include "base/user_input.hpp"

namespace kpack {

std::string hint_for_flag(const std::string& typed, const Strings& ours,
                          const std::string& otherwise) {
  using Row = std::pair<std::string_view, const char*>;
  // Those of ctest, pytest and GoogleTest.
  constexpr std::array others{
      Row{"-R --tests-regex", "use -k WORD"},
      Row{"-E --exclude-regex", "use -k 'not WORD'"},
      Row{"-L --label-regex", "use -m LABEL"},
      Row{"-LE --label-exclude", "use -m 'not LABEL'"},
      Row{"-N --show-only", "use --list"},
      Row{"-V -VV --extra-verbose", "use -v, with -s for the tests' output"},
      Row{"--output-junit", "use --junit FILE"},
      Row{"--rerun-failed", "use --last-failed"},
      Row{"--parallel", "use -j N"},
      Row{"--stop-on-failure", "use -x"},
      Row{"--schedule-random", "use --shuffle"},
      Row{"--reruns", "use --retries N"},
      Row{"--capture", "use -s"},
      Row{"--gtest_brief", "use -q"},
      Row{"--version", "--info shows what made this file"},
      Row{"--output-on-failure --tb -r -ra -rs",
          "leave it out: each failure's output, and each skip's reason, is always shown"},
  };
  for (const auto& [flags, hint] : others) {
    if (contains(words(flags), typed)) return hint;
  }
  NearestMatch nearest(typed);
  for (const auto& flag : ours) {
    if (typed.size() > 4) nearest.offer(flag);  // A shorter one is like them all.
  }
  return nearest.hint(otherwise + ", or put a flag for the test programs after --");
}

}  // namespace kpack
