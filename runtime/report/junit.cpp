#include "report/junit.hpp"

#include <pugixml.hpp>
#include <utility>

#include "base/format.hpp"
#include "base/path.hpp"
#include "report/gpu_text.hpp"
#include "report/summary.hpp"

namespace kpack {
namespace {

struct FileWriter : pugi::xml_writer {
  explicit FileWriter(ReportFile& target) : file(target) {}
  void write(const void* data, size_t size) override {
    file.write({static_cast<const char*>(data), size});
  }
  ReportFile& file;
};

void set(pugi::xml_node node, const char* name, std::string_view value) {
  node.append_attribute(name) = printable(value).c_str();
}

void add_text(pugi::xml_node parent, const char* name, std::string_view text) {
  if (!text.empty()) parent.append_child(name).text() = printable(text).c_str();
}

// A case that was not run is an error, since a skip would let the page look green.
const char* element_for(Outcome outcome) {
  if (outcome == Outcome::skipped) return "skipped";
  return outcome == Outcome::not_run || outcome == Outcome::not_started ? "error" : "failure";
}

void add_other_failures(pugi::xml_node node, const CaseFinished& test) {
  bool is_verdict = is_failure(test.result.outcome);  // One of them is shown already.
  for (const Attempt& attempt : test.attempts) {
    const CaseResult& result = attempt.result;
    const bool failed = attempt.counts && is_failure(result.outcome);
    if (!failed || std::exchange(is_verdict, false)) continue;
    pugi::xml_node failure = node.append_child(test.flaky ? "flakyFailure" : "rerunFailure");
    set(failure, "type", to_string(result.outcome));
    set(failure, "message", result.message);
    add_text(failure, "stackTrace", result.message);
    add_text(failure, "system-out", result.output);
  }
}

void add_devices(pugi::xml_node node, const CaseFinished& test, const Gpus& gpus) {
  const DeviceList places = devices_of(test);
  if (places.empty()) return;
  pugi::xml_node properties = node.append_child("properties");
  for (const std::size_t place : places) {
    const pugi::xml_node property = properties.append_child("property");
    set(property, "name", "gpu");
    set(property, "value",
        sformat("{}: {}", gpus.devices[place].label(), describe(gpus.devices[place])));
  }
}

void add_case(pugi::xml_node parent, const CaseFinished& test, const Record& record) {
  const CaseResult& result = test.result;
  pugi::xml_node node = parent.append_child("testcase");
  set(node, "classname", with_copy(test.suite, test.copy));
  set(node, "name",
      !test.own_id.empty()  ? test.own_id
      : result.name.empty() ? name_of(test.suite)
                            : result.name);
  set(node, "time", sformat("{:.3f}", result.seconds));
  add_devices(node, test, record.gpu.gpus);
  if (result.outcome != Outcome::passed) {
    std::string message =
        result.message.empty() ? "not run: the run was stopped first" : result.message;
    pugi::xml_node verdict = node.append_child(element_for(result.outcome));
    set(verdict, "message", message);
    if (result.outcome != Outcome::skipped) {
      set(verdict, "type", to_string(result.outcome));
      message += "\nrepeat: " + record.repeat_command(test);
    }
    verdict.text() = printable(message).c_str();
  }
  if (!result.name.empty() || test.flaky) add_other_failures(node, test);
  add_text(node, "system-out", result.output);
}

struct Totals {
  std::map<std::string_view, std::size_t> counts;  // By element.
  double seconds = 0;

  void add(const SuiteRecord& suite) {
    counts["testcase"] += suite.cases.size();
    for (const CaseFinished& test : suite.cases) {
      if (test.result.outcome != Outcome::passed) ++counts[element_for(test.result.outcome)];
    }
    seconds += suite.summary.seconds;
  }

  void write_to(pugi::xml_node node) {
    node.append_attribute("tests") = counts["testcase"];
    node.append_attribute("failures") = counts["failure"];
    node.append_attribute("errors") = counts["error"];
    node.append_attribute("skipped") = counts["skipped"];
    set(node, "time", sformat("{:.3f}", seconds));
  }
};

}  // namespace

void write_junit(const Record& record, ReportFile& file) {
  pugi::xml_document document;
  pugi::xml_node declaration = document.append_child(pugi::node_declaration);
  set(declaration, "version", "1.0");
  set(declaration, "encoding", "UTF-8");

  pugi::xml_node top = document.append_child("testsuites");
  Totals all;
  for (const auto& [id, suite] : record.suites) {
    const pugi::xml_node node = top.append_child("testsuite");
    set(node, "name", with_copy(id.first, id.second));
    Totals totals;
    totals.add(suite);
    totals.write_to(node);
    set(node, "timestamp", record.started);
    set(node, "hostname", record.facts.host.name);
    for (const CaseFinished& test : suite.cases) add_case(node, test, record);
    all.add(suite);
  }
  all.write_to(top);

  FileWriter writer(file);
  document.save(writer, "  ");
}

}  // namespace kpack
