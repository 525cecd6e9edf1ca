// Standard output and standard error. File names and test output pass through here, so their
// control characters are escaped and never reach a terminal.
#pragma once

#include <functional>
#include <string>
#include <string_view>

#include "base/parallel.hpp"
#include "base/text.hpp"

namespace kpack {

enum class Colour { none, red, green, yellow };
// Whether standard output is a terminal, and NO_COLOR is not set.
bool wants_colour();

// Writes `bytes` to standard output unescaped, as -s needs. Throws if they cannot be written.
void print_raw(std::string_view bytes);

// Each of these prints `text` and a newline. print_line() writes to standard output and throws if
// that fails. The other two write to standard error.
void print_line(std::string_view text, Colour colour = Colour::none);
void print_note(std::string_view text);
void print_warning(std::string_view text);

// The status line is temporary text on standard error, shown only on a terminal. The next status
// replaces it, and any other output removes it.
bool has_status_line();
void show_status(std::string_view text);
void show_status_lines(Strings lines);
void clear_status();

// Runs `body`, the work of a main(), and returns its exit code. If `body` throws, prints the error
// and returns the code for bad usage or for damage, or `otherwise` for any other error.
int run_and_report_errors(const std::function<int()>& body, int otherwise);

// Returns a callback that draws `label` and a bar on the status line, a few times a second. With
// `only_if_slow`, work that takes less than half a second shows nothing.
Progress progress_bar(std::string label, bool only_if_slow);

}  // namespace kpack
