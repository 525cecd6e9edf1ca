// What a test program prints and reports. The input is CONSOLE==REPORT, and every adapter gets it,
// as a list and as a run. No adapter may throw, as that would end the run without its reports.
#include "frameworks/framework.hpp"

#include <array>

#include "base/files.hpp"
#include "support.hpp"

namespace kpack::fuzz {

void try_input(std::string_view input) {
  const auto [console, report] = cut(input, "\n==\n");
  const Judging judging;
  const std::array report_names{"test.xml", "test.answers", "test.json", "test.log"};
  for (const Framework* framework : all_frameworks()) {
    for (const auto action : {Request::Action::list, Request::Action::run}) {
      const Request request{.action = action, .judging = &judging};
      Command command{{"program"}};
      try {
        const auto session = framework->start(request, at("test"), command);
        for (const char* name : report_names) {
          // With its file there, a list of Google Benchmark would start a second process.
          const bool would_start = request.lists() && std::string_view(name) == "test.json";
          if (!report.empty() && !would_start) put(name, report);
        }
        session->read(console.substr(0, console.size() / 2));
        session->read(console.substr(console.size() / 2));
        session->poll_files();
        ProcessReport process{.ending = {Ending::Kind::exited, static_cast<int>(input.size() % 2)},
                              .output = std::string(console)};
        session->finish(process);
      } catch (const Error& error) {
        require(false, error.what());
      }
      for (const char* name : report_names) remove_tree(at(name));
    }
  }
}

}  // namespace kpack::fuzz
