#include "report/terminal.hpp"

#include <poll.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <algorithm>
#include <chrono>
#include <climits>
#include <csignal>
#include <cstdlib>
#include <utility>

#include "base/error.hpp"
#include "base/exit_codes.hpp"
#include "base/fd.hpp"
#include "base/format.hpp"
#include "process/process_init.hpp"

namespace kpack {
namespace {

constexpr std::string_view erase_line = "\r\x1b[K";
std::size_t status_lines = 0;

// There is nowhere to report that standard error failed.
void write_error_stream(std::string_view text) {
  try {
    write_all(STDERR_FILENO, "standard error", text);
  } catch (const Error&) {
    return;
  }
}

// Waits until standard output is writable, and throws if a signal to stop is pending. A run blocks
// signals, so without this check a stalled reader would keep kpack from stopping.
void wait_for_reader() {
  constexpr int poll_interval_ms = 100;
  for (pollfd room{STDOUT_FILENO, POLLOUT, 0}; poll(&room, 1, poll_interval_ms) == 0;) {
    sigset_t pending;
    sigpending(&pending);
    for (const int signal : {SIGINT, SIGTERM, SIGHUP, SIGQUIT}) {
      if (sigismember(&pending, signal) == 1) throw os_error("write", "standard output", EINTR);
    }
  }
}

bool is_terminal(int stream) {
  const char* kind = std::getenv("TERM");
  return isatty(stream) != 0 && (kind == nullptr || std::string_view(kind) != "dumb");
}

winsize terminal_size() {
  winsize size{};
  const bool known = ioctl(STDERR_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col > 0;
  return known ? size : winsize{24, 80};
}

std::string erase_status_codes() {
  std::string text(erase_line);
  for (std::size_t left = std::exchange(status_lines, 0); left > 1; --left) text += "\x1b[A\x1b[K";
  return text;
}

// Returns `text` cut to one line of the terminal, since a wrapped status line could not be erased.
std::string fit_to_width(std::string text) {
  const std::size_t width = terminal_size().ws_col - 1U;
  std::size_t end = 0;
  while (end < text.size() && end < width && text[end] != '\n') {
    end += utf8_length(std::string_view(text).substr(end));
  }
  text.resize(end);
  return text;
}

}  // namespace

bool wants_colour() {
  const char* refusal = std::getenv("NO_COLOR");
  return is_terminal(STDOUT_FILENO) && (refusal == nullptr || *refusal == '\0');
}

void print_raw(std::string_view bytes) {
  clear_status();
  for (std::size_t at = 0; at < bytes.size(); at += PIPE_BUF) {
    wait_for_reader();
    write_all(STDOUT_FILENO, "standard output", bytes.substr(at, PIPE_BUF));
  }
}

void print_line(std::string_view text, Colour colour) {
  constexpr int black = 30;  // The other ANSI colour codes follow black, in the order of Colour.
  print_raw(colour == Colour::none ? printable(text) + "\n"
                                   : sformat("\x1b[{}m{}\x1b[0m\n",
                                             black + static_cast<int>(colour), printable(text)));
}

void print_note(std::string_view text) {
  clear_status();
  write_error_stream(printable(text) + "\n");
}

void print_warning(std::string_view text) {
  print_note(sformat("warning: {}", text));
}

bool has_status_line() {
  static const bool answer = is_terminal(STDERR_FILENO);
  return answer;
}

void show_status(std::string_view text) {
  show_status_lines({std::string(text)});
}

void show_status_lines(Strings lines) {
  if (!has_status_line()) return;
  const std::size_t room = std::max<std::size_t>(terminal_size().ws_row, 3) - 1;
  if (lines.size() > room) {
    lines[room - 1] = sformat("and {} more", lines.size() - room + 1);
    lines.resize(room);
  }
  for (auto& line : lines) line = fit_to_width(printable(line));
  write_error_stream(erase_status_codes() + join(lines, "\n"));
  status_lines = lines.size();
}

void clear_status() {
  if (status_lines > 0) write_error_stream(erase_status_codes());
}

int run_and_report_errors(const std::function<int()>& body, int otherwise) {
  init_process();
  try {
    return body();
  } catch (const Error& error) {
    if (error.error_number() == EPIPE) return exit_code::signal_base + SIGPIPE;  // As in `| head`.
    print_note(sformat("error: {}", error.what()));
    if (!error.hint().empty()) print_note("  hint: " + error.hint());
    if (error.fault() == Fault::usage) return exit_code::usage;
    return error.fault() == Fault::damaged ? exit_code::cannot_run : otherwise;
  } catch (const std::exception& error) {
    print_note(sformat("error: {}", error.what()));
    return otherwise;
  }
}

Progress progress_bar(std::string label, bool only_if_slow) {
  using namespace std::chrono_literals;
  using Clock = std::chrono::steady_clock;
  constexpr std::uint64_t width = 30;

  return [label = std::move(label), due = Clock::now() + (only_if_slow ? 500ms : 0ms)](
             std::uint64_t done, std::uint64_t total) mutable {
    if (Clock::now() < due || total == 0) return;
    due = Clock::now() + 100ms;
    const std::uint64_t filled = width * done / total;
    show_status(sformat("{} [{}{}] {:3}%  {} of {}", label, std::string(filled, '#'),
                        std::string(width - filled, '.'), 100 * done / total, human_size(done),
                        human_size(total)));
  };
}

}  // namespace kpack
