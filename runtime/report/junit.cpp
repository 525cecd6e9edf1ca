#include "report/junit.hpp"

#include <array>
#include <ctime>
#include <pugixml.hpp>
#include <utility>

#include "base/error.hpp"
#include "base/files.hpp"
#include "base/format.hpp"
#include "base/path.hpp"
#include "bundle/trailer.hpp"

namespace kpack {
namespace {

struct StringWriter : pugi::xml_writer {
  void write(const void* data, size_t size) override {
    text.append(static_cast<const char*>(data), size);
  }
  std::string text;
};

std::string time_now() {
  const time_t now = std::time(nullptr);
  tm parts{};
  std::array<char, 32> text{};
  return {text.data(), strftime(text.data(), text.size(), "%FT%T", gmtime_r(&now, &parts))};
}

void set(pugi::xml_node node, const char* name, std::string_view value) {
  node.append_attribute(name) = printable(value).c_str();
}

// A case that was not run is an error, since a skip would let the page look green.
const char* element_for(Outcome outcome) {
  if (outcome == Outcome::skipped) return "skipped";
  return outcome == Outcome::not_run || outcome == Outcome::not_started ? "error" : "failure";
}

void add_case(pugi::xml_node parent, const std::string& suite, const CaseResult& result) {
  pugi::xml_node test = parent.append_child("testcase");
  set(test, "classname", suite);
  set(test, "name", result.name.empty() ? name_of(suite) : result.name);
  set(test, "time", sformat("{:.3f}", result.seconds));
  if (result.outcome == Outcome::passed) return;

  const std::string message =
      result.message.empty() ? "not run: the run was stopped first" : result.message;
  pugi::xml_node verdict = test.append_child(element_for(result.outcome));
  set(verdict, "message", message);
  verdict.text() = printable(message).c_str();
  if (!result.output.empty()) {
    test.append_child("system-out").text() = printable(result.output).c_str();
  }
}

void set_totals(pugi::xml_node node, const std::vector<pugi::xml_node>& suites, double seconds) {
  std::map<std::string_view, std::size_t> counts;
  for (const pugi::xml_node& suite : suites) {
    for (const pugi::xml_node& test : suite.children()) {
      ++counts["testcase"];
      ++counts[test.first_child().name()];
    }
  }
  node.append_attribute("tests") = counts["testcase"];
  node.append_attribute("failures") = counts["failure"];
  node.append_attribute("errors") = counts["error"];
  node.append_attribute("skipped") = counts["skipped"];
  set(node, "time", sformat("{:.3f}", seconds));
}

}  // namespace

JunitReporter::JunitReporter(const std::string& path, std::string host_name)
    : host_name_(std::move(host_name)), started_(time_now()) {
  try {
    if (path.empty() || path.ends_with('/')) throw os_error("write", shell_quote(path), EISDIR);
    if (path.starts_with("/dev/std") || (status_of(path) && !is_file(path))) {
      stream_ = Fd::open(path, O_WRONLY | O_APPEND);
    } else {
      if (is_file(path) && has_trailer(Fd::open(path))) throw Error(path + " is a bundle");
      make_folders(parent_of(path));
      file_.emplace(path, 0666);
      // Should this run end without a report, an earlier one must not pass for it.
      if (const auto earlier = try_real_path(path)) remove_tree(*earlier);
    }
  } catch (const Error& error) {
    throw usage_error(error.what(), "give --junit the path of a file that you may write");
  }
}

void JunitReporter::operator()(const Event& event) {
  if (const auto* finished = std::get_if<CaseFinished>(&event)) {
    cases_[finished->suite].push_back(finished->result);
  } else if (const auto* suite = std::get_if<SuiteFinished>(&event)) {
    suites_.push_back(*suite);
  } else if (std::holds_alternative<RunFinished>(event)) {
    (file_ ? file_->file() : stream_).write(render());
    if (file_) file_->commit();
  }
}

std::string JunitReporter::render() const {
  pugi::xml_document document;
  pugi::xml_node declaration = document.append_child(pugi::node_declaration);
  set(declaration, "version", "1.0");
  set(declaration, "encoding", "UTF-8");

  pugi::xml_node top = document.append_child("testsuites");
  std::vector<pugi::xml_node> nodes;
  double seconds = 0;
  for (const SuiteFinished& suite : suites_) {
    const pugi::xml_node node = nodes.emplace_back(top.append_child("testsuite"));
    set(node, "name", suite.suite);
    for (const CaseResult& result : cases_.at(suite.suite)) add_case(node, suite.suite, result);
    set_totals(node, {node}, suite.seconds);
    set(node, "timestamp", started_);
    set(node, "hostname", host_name_);
    seconds += suite.seconds;
  }
  set_totals(top, nodes, seconds);

  StringWriter writer;
  document.save(writer, "  ");
  return writer.text;
}

}  // namespace kpack
