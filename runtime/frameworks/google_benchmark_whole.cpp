// The adapter for a Google Benchmark program that a build system runs as one test. The test is
// started and judged as a plain program is, and only gains the figures of its benchmarks.
#include "base/files.hpp"
#include "frameworks/framework.hpp"
#include "frameworks/google_benchmark_report.hpp"
#include "frameworks/process_output.hpp"

namespace kpack {
namespace {

class WholeBenchmarkSession : public Session {
 public:
  WholeBenchmarkSession(const Request& request, const std::string& scratch, Command& command)
      : plain_(plain_framework().start(request, scratch, command)), file_(scratch + ".json") {
    if (!command.environment.find("BENCHMARK_OUT"))
      command.environment.set("BENCHMARK_OUT", file_.path());
  }

  void read(std::string_view output) override { plain_->read(output); }

  void finish(ProcessReport& report) override {
    plain_->finish(report);
    GoogleBenchmarkReport benchmarks;
    file_.read([&](std::string_view bytes) { benchmarks.read(bytes); });
    remove_tree(file_.path());
    for (CaseResult& benchmark : benchmarks.results()) {
      for (Figure& figure : benchmark.details.figures) {
        figure.name += " [" + benchmark.name + "]";
        report.results.front().details.figures.push_back(std::move(figure));
      }
    }
  }

 private:
  std::unique_ptr<Session> plain_;
  GrowingFile file_;
};

}  // namespace

const Framework& whole_google_benchmark_framework() {
  static const Framework framework{.name = "google-benchmark-whole",
                                   .title = "Google Benchmark",
                                   .start = start_session<WholeBenchmarkSession>,
                                   .has_cases = false,
                                   .is_benchmark = true};
  return framework;
}

}  // namespace kpack
