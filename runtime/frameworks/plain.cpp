// A plain program or script is one test, judged by its exit code.
#include "frameworks/excerpt.hpp"
#include "frameworks/framework.hpp"

namespace kpack {
namespace {

class PlainSession : public Session {
 public:
  PlainSession(const Request& request, const std::string& /*scratch*/, Command& command) {
    command.arguments.insert(command.arguments.end(), request.arguments.begin(),
                             request.arguments.end());
  }

  void read(std::string_view output) override { output_.add(output); }

  void finish(Findings& findings) override {
    findings.complete = true;
    findings.ending_explained = true;
    findings.output = output_.text();
    findings.results = {result_of_program(findings)};
  }

 private:
  Excerpt output_;
};

}  // namespace

const Framework& plain_framework() {
  static const Framework framework{"plain", "plain", {}, false, start_session<PlainSession>};
  return framework;
}

}  // namespace kpack
