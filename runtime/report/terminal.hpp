// Standard output and standard error. Names and output that come from users pass through here, so
// control characters in them are spelt out and never reach a terminal.
#pragma once

#include <functional>
#include <string_view>
#include "base/text.hpp"

namespace kpack {

enum class Colour { none, red, green, yellow };
// Whether standard output is a terminal, and NO_COLOR is not set.
bool wants_colour();

// The one way past the spelling out: a test's own bytes, for -s. Throws if they cannot be written.
void print_raw(std::string_view bytes);

// Each adds a newline. print_line throws if the line cannot be written.
void print_line(std::string_view text, Colour colour = Colour::none);
void print_note(std::string_view text);  // On standard error, as is the next.
void print_warning(std::string_view text);

// A line on standard error that the next one replaces, and that any other output removes.
// It is shown only on a terminal.
bool has_status_line();
void show_status(std::string_view text);
void show_status_lines(Strings lines);
void clear_status();

// The body of a main(): gives its exit code, or prints its error and gives the code for that.
// `otherwise` is the code for an error that is neither bad usage nor damage.
int run_and_report_errors(const std::function<int()>& body, int otherwise);

}  // namespace kpack
