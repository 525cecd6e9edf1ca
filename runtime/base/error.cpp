#include "base/error.hpp"

#include <cstring>
#include <utility>

#include "base/format.hpp"

namespace kpack {
namespace {

const char* remedy(int error_number) {
  if (error_number == ENOSPC || error_number == EDQUOT)
    return "free some space there, or choose another place";
  if (error_number == EACCES || error_number == EPERM || error_number == EROFS)
    return "check its permissions, and those of the folders above it";
  if (error_number == ENOENT || error_number == ENOTDIR)
    return "check the path; a relative one starts at the current folder";
  return "";
}

}  // namespace

Error::Error(const std::string& message, std::string hint, Fault fault, int error_number)
    : std::runtime_error(message),
      hint_(std::move(hint)),
      fault_(fault),
      error_number_(error_number) {}

Error os_error(std::string_view action, std::string_view path, int error_number) {
  return Error(sformat("cannot {} {}: {}", action, path, std::strerror(error_number)),
               remedy(error_number), Fault::failed, error_number);
}

Error usage_error(const std::string& message, std::string hint) {
  return Error(message, std::move(hint), Fault::usage);
}

}  // namespace kpack
