#include <algorithm>

#include "base/exit_codes.hpp"
#include "cli/command_line.hpp"
#include "cli/commands.hpp"
#include "cli/embedded.hpp"
#include "report/cache_command.hpp"
#include "report/contents.hpp"
#include "report/terminal.hpp"

namespace kpack {
namespace {

// Carries out a parsed command line, and returns the exit code.
int run_command(const Invocation& given) {
  switch (given.action) {
    case Action::print_text:
      print_line(given.text);
      break;
    case Action::print_version:
      print_line(embedded::version());
      break;
    case Action::print_notices:
      print_line(embedded::notices());
      break;
    case Action::bundle:
      bundle_command(given.flags);
      break;
    case Action::init:
      init_command(given.flags);
      break;
    case Action::validate:
      validate_command(given.flags);
      break;
    case Action::migrate:
      migrate_command(given.flags);
      break;
    case Action::generate:
      generate_command(given.flags);
      break;
    case Action::clean:
      clean_command(given.flags);
      break;
    case Action::run:
      return run_fleet(given.fleet);
    case Action::merge:
      return merge_command(given.reports, given.fleet.reports);
    case Action::cache:
      run_cache_command(given.text);
      break;
    case Action::inspect:
      (given.json ? print_bundle_as_json : print_bundle)(Bundle::open(given.bundle));
      break;
    case Action::verify:
      verify_and_report(Bundle::open(given.bundle));
      break;
    case Action::extract:
      extract_and_report(Bundle::open(given.bundle), given.text);
      break;
    case Action::why:
      why_command(Bundle::open(given.bundle), given.text);
      break;
  }
  return exit_code::success;
}

}  // namespace
}  // namespace kpack

int main(int argc, char** argv) {
  const auto body = [&] {
    return kpack::run_command(kpack::parse_command_line({argv + std::min(argc, 1), argv + argc}));
  };
  return kpack::run_and_report_errors(body, kpack::exit_code::failure);
}
