#include "base/exit_codes.hpp"
#include "cli/commands.hpp"
#include "report/terminal.hpp"

int main(int argc, char** argv) {
  const auto body = [&] { return kpack::run_command_line(argc, argv); };
  return kpack::run_and_report_errors(body, kpack::exit_code::failure);
}
