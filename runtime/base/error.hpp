#pragma once

#include <cerrno>
#include <stdexcept>
#include <string>
#include <string_view>

namespace kpack {

enum class Fault {
  failed,   // Bad input, or a system call that went wrong.
  usage,    // A bad command line.
  damaged,  // A bundle whose bytes have changed since it was written.
};

// The only exception that kpack throws itself. The message says what failed and on what, and the
// hint says what to do about it.
class Error : public std::runtime_error {
 public:
  explicit Error(const std::string& message, std::string hint = {}, Fault fault = Fault::failed,
                 int error_number = 0);

  [[nodiscard]] const std::string& hint() const { return hint_; }
  [[nodiscard]] Fault fault() const { return fault_; }
  [[nodiscard]] int error_number() const { return error_number_; }

 private:
  std::string hint_;
  Fault fault_;
  int error_number_;
};

// Returns an Error that reads "cannot ACTION PATH: reason", with the reason for `error_number`.
Error os_error(std::string_view action, std::string_view path, int error_number = errno);

Error usage_error(const std::string& message, std::string hint = {});

// A problem that stands in the way of a run, and what the user can do about it.
struct Diagnostic {
  std::string problem;
  std::string remedy;

  bool operator==(const Diagnostic&) const = default;
};

}  // namespace kpack
