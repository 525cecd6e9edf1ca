// -k and -m, and the other small languages that users type.
#include "base/user_input.hpp"
#include "run/selectors.hpp"
#include "support.hpp"

namespace kpack::fuzz {

void try_input(std::string_view input) {
  const std::string text(input);
  may_refuse([&] {
    const Expression expression(text);
    const auto is_true = [](const std::string& word) { return word.size() % 2 == 0; };
    require(expression.empty() ||
                expression.evaluate(is_true) != Expression("not (" + text + ")").evaluate(is_true),
            "an expression equals its negation");
  });
  if (!contains(text, {"\0", 1})) {
    require(shell_words(shell_quote(text)) == Strings{text}, "quoting changed a word");
  }
  shell_words(text);
  parse_duration(text);
  parse_size(text);
  const auto [pattern, subject] = cut(input, "\n");
  matches_wildcards(pattern, subject);
  read_skip_file(put("skips", input));
}

}  // namespace kpack::fuzz
