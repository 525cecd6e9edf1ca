// What a test program prints and reports. The input is CONSOLE==REPORT, and every adapter gets it,
// as a list and as a run. None may throw, as that would end the run without its reports.
#include "frameworks/framework.hpp"

#include "base/files.hpp"
#include "support.hpp"

namespace kpack::fuzz {

void try_input(std::string_view input) {
  const auto [console, report] = cut(input, "\n==\n");
  const Judging judging;
  for (const Framework* framework : all_frameworks()) {
    for (const auto action : {Request::Action::list, Request::Action::run}) {
      const Request request{.action = action, .judging = &judging};
      Command command{{"program"}};
      try {
        const auto session = framework->start(request, at("test"), command);
        if (!report.empty())
          put(framework == &pytest_framework() ? "test.answers" : "test.xml", report);
        session->read(console.substr(0, console.size() / 2));
        session->read(console.substr(console.size() / 2));
        session->look();
        ProcessReport findings{
            .ending = {Ending::Kind::exited, static_cast<int>(input.size() % 2)}};
        session->finish(findings);
      } catch (const Error& error) {
        require(false, error.what());
      }
      remove_tree(at("test.xml"));
    }
  }
}

}  // namespace kpack::fuzz
