#include "report/report_file.hpp"

#include <unistd.h>

#include "base/error.hpp"
#include "base/format.hpp"
#include "base/path.hpp"
#include "bundle/bundle.hpp"

namespace kpack {
namespace {

bool names_a_stream(const std::string& path) {
  return path.starts_with("/dev/std") || (status_of(path) && !is_file(path));
}

// Returns the absolute form of `path`, with links resolved if the file or its folder exists.
std::string identity_of(const std::string& path) {
  if (const auto real = try_real_path(path)) return *real;
  const std::string whole = normal_path(absolute_path(path));
  return join_path(try_real_path(parent_of(whole)).value_or(parent_of(whole)), name_of(whole));
}

// Creates an empty file at the first free one of r.xml, r_1.xml, r_2.xml and so on, which are the
// names that GoogleTest tries. O_EXCL keeps two runs from both taking a name.
std::string reserve_free_name(const std::string& path) {
  const std::size_t dot = path.rfind('.');
  const std::size_t end = dot != std::string::npos && dot > path.rfind('/') ? dot : path.size();
  for (std::size_t number = 0;; ++number) {
    std::string name = path;
    if (number > 0) name.insert(end, sformat("_{}", number));
    try {
      return Fd::open(name, O_WRONLY | O_CREAT | O_EXCL, 0666).name();
    } catch (const Error& error) {
      if (error.error_number() != EEXIST) throw;
    }
  }
}

}  // namespace

bool is_same_file(const std::string& one, const std::string& other) {
  return identity_of(one) == identity_of(other);
}

void refuse_shared_files(std::initializer_list<std::pair<std::string_view, std::string>> reports) {
  std::map<std::string, std::string_view> flags;
  for (const auto& [flag, path] : reports) {
    if (path.empty() || names_a_stream(path)) continue;
    if (const auto [first, is_new] = flags.emplace(identity_of(path), flag); !is_new) {
      throw usage_error(sformat("{} and {} both write {}", first->second, flag, shell_quote(path)),
                        "give each report a file of its own");
    }
  }
}

void discard_report(const std::string& path) {
  const auto earlier = try_real_path(path);
  if (earlier && is_file(*earlier) && !path.starts_with("/dev/std") && !is_bundle(*earlier))
    remove_tree(*earlier);
}

ReportFile::ReportFile(const std::string& path, std::string_view flag, Mode mode) {
  try {
    if (path.empty() || path.ends_with('/')) throw os_error("write", shell_quote(path), EISDIR);
    if (names_a_stream(path)) {
      stream_ = Fd::open(path, O_WRONLY | O_APPEND);
      return;
    }
    if (is_bundle(path)) throw Error(path + " is a bundle");
    make_folders(parent_of(path));
    path_ = try_real_path(path).value_or(
        join_path(real_path(parent_of(absolute_path(path))), name_of(path)));
    if (mode == Mode::append) {
      stream_ = Fd::open(path, O_WRONLY | O_APPEND | O_CREAT, 0666);
      bytes_before_ = stream_.size();
      return;
    }
    file_.emplace(path, 0666);
    needs_free_name_ = mode != Mode::replace;
    if (mode != Mode::take_free_name) unlink(path_.c_str());
  } catch (const Error& error) {
    throw usage_error(error.what(), sformat("give {} the path of a file that you may write", flag));
  }
}

void ReportFile::write(std::string_view bytes) {
  constexpr std::size_t buffer_size = std::size_t{256} * 1024;
  buffer_ += bytes;
  if (buffer_.size() >= buffer_size) flush();
}

void ReportFile::commit() {
  flush();
  if (file_) file_->commit();
}

std::string ReportFile::folder() const {
  return path_.empty() ? real_path(".") : parent_of(path_);
}

// The name is reserved this late so that a run that is killed leaves no empty report.
void ReportFile::flush() {
  if (std::exchange(needs_free_name_, false)) {
    path_ = reserve_free_name(path_);
    file_.emplace(path_, 0666);
  }
  (file_ ? file_->file() : stream_).write(buffer_);
  buffer_.clear();
}

LogWriter::LogWriter(const std::string& folder, std::map<std::size_t, std::string>& paths)
    : folder_(join_path(folder, "logs")), paths_(paths) {
  try {
    if (folder.empty()) throw os_error("make the folder", "''", ENOENT);
    make_folders(folder_);
    for (const auto& path : {folder, folder_}) {
      if (access(path.c_str(), W_OK | X_OK) != 0) throw os_error("write to", path);
    }
  } catch (const Error& error) {
    throw usage_error(error.what(), "give --output-dir a folder that you may write to");
  }
}

// The log is opened for each write, so that more workers need no more descriptors.
void LogWriter::write(const OutputCame& output) {
  if (!std::exchange(working_, false)) return;
  if (!paths_.contains(output.process)) paths_.emplace(output.process, create(output.suite));
  Fd::open(paths_[output.process], O_WRONLY | O_APPEND).write(output.bytes);
  working_ = true;
}

// Creates the next free log for `suite`, and returns its path. Other runs, such as shards, may be
// using the same folder.
std::string LogWriter::create(std::string_view suite) {
  const std::string stem = join_path(folder_, suite);
  make_folders(parent_of(stem));
  for (std::size_t& number = numbers_[std::string(suite)];;) {
    try {
      return Fd::open(sformat("{}.{}.log", stem, ++number), O_WRONLY | O_CREAT | O_EXCL, 0666)
          .name();
    } catch (const Error& error) {
      if (error.error_number() != EEXIST) throw;
    }
  }
}

}  // namespace kpack
