#include "report/junit.hpp"

#include <pugixml.hpp>
#include <utility>

#include "base/format.hpp"
#include "base/path.hpp"
#include "report/gpu_text.hpp"

namespace kpack {
namespace {

struct XmlFileWriter : pugi::xml_writer {
  explicit XmlFileWriter(ReportFile& target) : file(target) {}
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

// Returns the JUnit element for `outcome`. A case that was not run is an error, since a skip would
// let a CI page look green.
const char* element_for(Outcome outcome) {
  if (outcome == Outcome::skipped) return "skipped";
  return outcome == Outcome::not_run || outcome == Outcome::not_started ? "error" : "failure";
}

void add_case(pugi::xml_node parent, const JunitCase& test, const std::string& suite) {
  const CaseResult& result = test.result;
  pugi::xml_node node = parent.append_child("testcase");
  set(node, "classname", suite);
  set(node, "name", result.name);
  set(node, "time", sformat("{:.3f}", result.seconds));
  pugi::xml_node properties =
      test.devices.empty() ? pugi::xml_node() : node.append_child("properties");
  for (const auto& device : test.devices) {
    const pugi::xml_node property = properties.append_child("property");
    set(property, "name", "gpu");
    set(property, "value", device);
  }
  if (result.outcome != Outcome::passed) {
    std::string message =
        result.message.empty() ? "not run: the run was stopped first" : result.message;
    pugi::xml_node verdict = node.append_child(element_for(result.outcome));
    set(verdict, "message", message);
    if (result.outcome != Outcome::skipped) {
      set(verdict, "type", to_string(result.outcome));
      if (!test.repeat.empty()) message += "\nrepeat: " + test.repeat;
    }
    verdict.text() = printable(message).c_str();
  }
  for (const CaseResult& other : test.other_failures) {
    pugi::xml_node failure = node.append_child(test.flaky ? "flakyFailure" : "rerunFailure");
    set(failure, "type", to_string(other.outcome));
    set(failure, "message", other.message);
    add_text(failure, "stackTrace", other.message);
    add_text(failure, "system-out", other.output);
  }
  add_text(node, "system-out", result.output);
}

struct Totals {
  std::map<std::string_view, std::size_t> counts;  // By element name.
  double seconds = 0;

  void add(const JunitSuite& suite) {
    counts["testcase"] += suite.cases.size();
    for (const JunitCase& test : suite.cases) {
      if (test.result.outcome != Outcome::passed) ++counts[element_for(test.result.outcome)];
    }
    seconds += suite.seconds;
  }

  std::array<std::pair<const char*, std::string>, 5> attributes() {
    const auto count = [&](const char* element) { return std::to_string(counts[element]); };
    return {{{"tests", count("testcase")},
             {"failures", count("failure")},
             {"errors", count("error")},
             {"skipped", count("skipped")},
             {"time", sformat("{:.3f}", seconds)}}};
  }
};

void write_suite(const JunitSuite& suite, ReportFile& file) {
  pugi::xml_document document;
  const pugi::xml_node node = document.append_child("testsuite");
  set(node, "name", suite.name);
  Totals totals;
  totals.add(suite);
  for (const auto& [name, value] : totals.attributes()) set(node, name, value);
  if (!suite.started.empty()) set(node, "timestamp", suite.started);
  if (!suite.host.empty()) set(node, "hostname", suite.host);
  for (const JunitCase& test : suite.cases) add_case(node, test, suite.name);
  XmlFileWriter writer(file);
  node.print(writer, "  ", pugi::format_default, pugi::encoding_utf8, 1);
}

JunitCase junit_case(const CaseFinished& test, const Record& record) {
  JunitCase out{test.result, test.flaky};
  out.result.name =
      test.own_id.empty() ? junit_name(test.id(), test.suite, test.result.name) : test.own_id;
  if (test.result.outcome != Outcome::passed) out.repeat = record.repeat_command(test);
  for (const std::size_t place : devices_of(test)) {
    const Device& device = record.gpu.gpus.devices[place];
    out.devices.push_back(sformat("{}: {}", device.label(), describe(device)));
  }
  if (test.result.name.empty() && !test.flaky) return out;
  // The first failed attempt is already shown as the verdict.
  bool is_verdict = is_failure(test.result.outcome);
  for (const Attempt& attempt : test.attempts) {
    if (attempt.counts && is_failure(attempt.result.outcome) && !std::exchange(is_verdict, false))
      out.other_failures.push_back(attempt.result);
  }
  return out;
}

}  // namespace

std::string junit_name(const std::string& id, const std::string& suite, const std::string& name) {
  if (id != test_id(suite, name)) return id;
  return name.empty() ? name_of(suite) : name;
}

void write_junit_suites(const JunitSuites& suites, ReportFile& file) {
  Totals all;
  suites([&](const JunitSuite& suite) { all.add(suite); });
  file.write("<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites");
  for (const auto& [name, value] : all.attributes()) file.write(sformat(" {}=\"{}\"", name, value));
  file.write(">\n");
  suites([&](const JunitSuite& suite) { write_suite(suite, file); });
  file.write("</testsuites>\n");
}

void write_junit(const Record& record, ReportFile& file) {
  write_junit_suites(
      [&](const auto& take) {
        for (const auto& [id, suite] : record.suites) {
          JunitSuite out{with_copy(id.first, id.second), record.facts.host.name, record.started,
                         suite.summary.seconds};
          for (const CaseFinished& test : suite.cases)
            out.cases.push_back(junit_case(test, record));
          take(out);
        }
      },
      file);
}

}  // namespace kpack
