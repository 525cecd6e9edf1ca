#include "report/report_file.hpp"

#include "base/error.hpp"
#include "base/files.hpp"
#include "base/format.hpp"
#include "base/path.hpp"
#include "bundle/trailer.hpp"

namespace kpack {

void discard_report(const std::string& path) {
  const auto earlier = try_real_path(path);
  if (earlier && is_file(*earlier) && !path.starts_with("/dev/std") && !is_bundle(*earlier))
    remove_tree(*earlier);
}

ReportFile::ReportFile(const std::string& path, std::string_view flag) {
  try {
    if (path.empty() || path.ends_with('/')) throw os_error("write", shell_quote(path), EISDIR);
    if (path.starts_with("/dev/std") || (status_of(path) && !is_file(path))) {
      stream_ = Fd::open(path, O_WRONLY | O_APPEND);
    } else {
      if (is_bundle(path)) throw Error(path + " is a bundle");
      make_folders(parent_of(path));
      file_.emplace(path, 0666);
      discard_report(path);
    }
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

void ReportFile::flush() {
  (file_ ? file_->file() : stream_).write(buffer_);
  buffer_.clear();
}

}  // namespace kpack
