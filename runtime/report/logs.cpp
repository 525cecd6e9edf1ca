#include "report/logs.hpp"

#include <unistd.h>

#include <utility>

#include "base/error.hpp"
#include "base/files.hpp"
#include "base/format.hpp"
#include "base/path.hpp"

namespace kpack {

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
