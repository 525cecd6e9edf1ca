#include "lab/fleet/remote.hpp"

#include "base/error.hpp"
#include "base/exit_codes.hpp"
#include "base/files.hpp"
#include "base/format.hpp"
#include "base/path.hpp"
#include "base/sparse.hpp"
#include "lab/fleet/fleet.hpp"

namespace kpack {
namespace {

constexpr const char* report_name = "report.json";
constexpr const char* console_name = "console.log";
constexpr const char* output_name = "output";
constexpr std::size_t longest_reason = 400;

void append_to(const std::string& path, std::string_view bytes) {
  Fd::open(path, O_WRONLY | O_CREAT | O_APPEND | O_NOFOLLOW, 0666).write(bytes);
}

}  // namespace

void Remote::assign_folder(std::string name, std::string folder, RunMetadata metadata) {
  name_ = std::move(name);
  folder_ = std::move(folder);
  metadata_ = std::move(metadata);
  make_folders(folder_);
  for (const char* earlier : {report_name, console_name, output_name})
    remove_tree(join_path(folder_, earlier));
}

std::string Remote::report_path() const {
  return join_path(folder_, report_name);
}

void Remote::read(std::string_view line) {
  if (has_ended()) return;
  try {
    if (const auto message = stage_ == Stage::ready ? wire::decode(line) : std::nullopt)
      return take(*message);
    Strings parts = words(line);
    if (stage_ == Stage::connecting && parts.size() >= 4 && parts[0] == greeting) {
      stage_ = Stage::greeted;
      cpu = parts[1];
      state = parts[2];
      tasks = whole_number(parts[3]).value_or(1);
      node = parts.back();
    } else if (stage_ == Stage::greeted && line == ready_line) {
      stage_ = Stage::ready;
      last_stray_line_.clear();
    } else if (!trim(line).empty()) {
      if (!trim(line).starts_with("hint: "))
        last_stray_line_ = trim(line).substr(0, longest_reason);
      if (has_folder()) append_to(join_path(folder_, console_name), std::string(line) + "\n");
    }
  } catch (const Error& error) {
    give_up(error.what());
  }
}

void Remote::take(const wire::Message& message) {
  if (message.kind == wire::Kind::console) {
    append_to(join_path(folder_, console_name), message.bytes);
    console_lines_.read(message.bytes, [&](std::string_view line) { read_console(line); });
  } else if (message.kind == wire::Kind::file) {
    begin_file(message.bytes);
  } else if (message.kind == wire::Kind::data) {
    file_.write(message.bytes);
  } else if (message.kind == wire::Kind::hole) {
    extend_file(file_, file_.size() + whole_number(message.bytes).value_or(0));
  } else if (message.kind == wire::Kind::owner_only) {
    file_.set_mode(S_IRUSR | S_IWUSR);
  } else if (message.kind == wire::Kind::exit) {
    if (file_) file_.close();
    exit_code_ = static_cast<int>(whole_number(message.bytes).value_or(1) % 256);
  }
}

// The remote chooses `name`. Only plain files and folders are ever made in its folder, so a checked
// name cannot lead out through a link.
void Remote::begin_file(const std::string& name) {
  const bool is_plain = normal_path(name) == name && name.find('\0') == std::string::npos;
  if (!is_plain || (name != report_name && !name.starts_with(std::string(output_name) + "/"))) {
    throw Error(sformat("it sent a file that has no place in its folder: {}",
                        name.substr(0, longest_reason)));
  }
  if (file_) file_.close();
  make_folders(parent_of(join_path(folder_, name)));
  file_ = Fd::open(join_path(folder_, name), O_WRONLY | O_APPEND | O_CREAT | O_EXCL, 0666);
}

// The counts are only for the status line. Verdicts come from the report.
void Remote::read_console(std::string_view line) {
  const std::string text(line.substr(0, longest_reason));
  if (text.starts_with("error: ")) error_ = text.substr(7);
  if (matches_glob("* passed, * failed, * skipped*", text)) summary_line_ = text;
  if (!matches_glob("*[A-Z] (*[0-9] s)*", text)) return;
  ++done_;
  if (!matches_any({"* PASSED (*", "* SKIPPED (*", "* FLAKY (*", "* NOT RUN (*"}, text)) ++failed_;
}

void Remote::give_up(const std::string& why) {
  if (failure_.empty()) failure_ = why;
}

void Remote::end(const std::string& fallback_reason) {
  if (!exit_code_) {
    const std::string lost = stage_ == Stage::ready ? "the connection was lost" : fallback_reason;
    give_up(last_stray_line_.empty()
                ? lost
                : sformat("{}{}", stage_ == Stage::ready ? lost + ": " : "", last_stray_line_));
  } else if (!error_.empty() &&
             (exit_code_ == exit_code::cannot_run || exit_code_ == exit_code::usage)) {
    give_up(error_);
  } else if (!is_file(report_path())) {
    give_up(sformat("the bundle exited {} and wrote no report", *exit_code_));
  }
  stage_ = Stage::ended;
  file_ = {};
  if (failure_.empty()) return;
  const std::string received = try_read_file(report_path()).value_or("");
  remove_tree(report_path());
  append_to(report_path(), lost_report(name_, metadata_, failure_, received));
}

std::string Remote::describe() const {
  if (!failure_.empty()) return "incomplete: " + failure_;
  if (has_ended()) return summary_line_;
  return sformat("running: {} done, {} failed", done_, failed_);
}

}  // namespace kpack
