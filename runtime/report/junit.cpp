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

std::vector<Property> properties_of(const JunitCase& test) {
  std::vector<Property> properties;
  for (const auto& device : test.devices) properties.push_back({"gpu", device});
  const std::vector<Property>& own = test.result.details.properties;
  properties.insert(properties.end(), own.begin(), own.end());
  return properties;
}

void add_properties(pugi::xml_node parent, const std::vector<Property>& properties) {
  if (properties.empty()) return;
  pugi::xml_node list = parent.append_child("properties");
  for (const auto& [name, value] : properties) {
    const pugi::xml_node property = list.append_child("property");
    set(property, "name", name);
    set(property, "value", value);
  }
}

// Returns the sources and properties of all the cases of `suite`, for JunitForm::jenkins.
std::vector<Property> properties_of(const JunitSuite& suite) {
  std::vector<Property> properties;
  for (const JunitCase& test : suite.cases) {
    const Details& details = test.result.details;
    const std::string prefix = test.result.name + "/";
    if (!details.file.empty()) properties.push_back({prefix + "file", details.file});
    if (details.line != 0) properties.push_back({prefix + "line", std::to_string(details.line)});
    for (const auto& [name, value] : properties_of(test))
      properties.push_back({prefix + name, value});
  }
  return properties;
}

std::string with_stacks(const std::string& message, const Details& details) {
  return details.stacks.empty() ? message : sformat("{}\n{}", message, trim(details.stacks));
}

// Jenkins and GitLab both take a line of this form, in a case's output, as an attached file.
std::string output_with_attachments(const CaseResult& result) {
  std::string output = result.output;
  for (const auto& path : result.details.files) {
    if (!output.empty() && !output.ends_with('\n')) output += '\n';
    output += sformat("[[ATTACHMENT|{}]]\n", replace_all(shown_path(path), "\n", "\\x0a"));
  }
  return output;
}

void add_verdict(pugi::xml_node parent, const JunitCase& test) {
  const CaseResult& result = test.result;
  std::string text = result.message;
  if (text.empty() && result.outcome == Outcome::not_run)
    text = "not run: the run was stopped first";
  pugi::xml_node verdict = parent.append_child(element_for(result.outcome));
  set(verdict, "message", text);
  if (result.outcome != Outcome::skipped) {
    set(verdict, "type", to_string(result.outcome));
    text = with_stacks(text, result.details);
    if (!test.repeat.empty()) text += "\nrepeat: " + test.repeat;
  }
  verdict.text() = printable(text).c_str();
}

void add_case(pugi::xml_node parent, const JunitCase& test, const std::string& suite,
              JunitForm form) {
  const CaseResult& result = test.result;
  pugi::xml_node node = parent.append_child("testcase");
  set(node, "classname", suite);
  set(node, "name", result.name);
  set(node, "time", sformat("{:.3f}", result.seconds));
  if (form == JunitForm::gtest) {
    if (!result.details.file.empty()) set(node, "file", result.details.file);
    if (result.details.line != 0) set(node, "line", std::to_string(result.details.line));
    add_properties(node, properties_of(test));
  }
  if (result.outcome != Outcome::passed) add_verdict(node, test);
  for (const CaseResult& other : test.other_failures) {
    pugi::xml_node failure = node.append_child(test.flaky ? "flakyFailure" : "rerunFailure");
    set(failure, "type", to_string(other.outcome));
    set(failure, "message", other.message);
    add_text(failure, "stackTrace", with_stacks(other.message, other.details));
    add_text(failure, "system-out", other.output);
  }
  add_text(node, "system-out", output_with_attachments(result));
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

void write_suite(const JunitSuite& suite, JunitForm form, ReportFile& file) {
  pugi::xml_document document;
  const pugi::xml_node node = document.append_child("testsuite");
  set(node, "name", suite.name);
  Totals totals;
  totals.add(suite);
  for (const auto& [name, value] : totals.attributes()) set(node, name, value);
  if (!suite.started.empty()) set(node, "timestamp", suite.started);
  if (!suite.host.empty()) set(node, "hostname", suite.host);
  if (form == JunitForm::jenkins) add_properties(node, properties_of(suite));
  for (const JunitCase& test : suite.cases) add_case(node, test, suite.name, form);
  XmlFileWriter writer(file);
  node.print(writer, "  ", pugi::format_default, pugi::encoding_utf8, 1);
}

JunitCase junit_case(const CaseFinished& test, const Record& record) {
  JunitCase out{test.result, test.flaky};
  out.result.details.files = files_of(test);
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

void write_junit_suites(const JunitSuites& suites, JunitForm form, ReportFile& file) {
  Totals all;
  suites([&](const JunitSuite& suite) { all.add(suite); });
  file.write("<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites");
  for (const auto& [name, value] : all.attributes()) {
    // The schema allows a count of skips only in a suite.
    if (form == JunitForm::gtest || std::string_view(name) != "skipped")
      file.write(sformat(" {}=\"{}\"", name, value));
  }
  file.write(">\n");
  suites([&](const JunitSuite& suite) { write_suite(suite, form, file); });
  file.write("</testsuites>\n");
}

void write_junit(const Record& record, JunitForm form, ReportFile& file) {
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
      form, file);
}

}  // namespace kpack
