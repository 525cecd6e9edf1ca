#include "frameworks/gtest_report.hpp"

#include <pugixml.hpp>

#include "base/format.hpp"
#include "frameworks/excerpt.hpp"

namespace kpack {
namespace {

// A case that never began has time 0 as its start, written in the local zone. Liberia's
// was then off by some seconds too.
bool never_began(std::string_view timestamp) {
  return (timestamp.starts_with("1970-01-01") || timestamp.starts_with("1969-12-31")) &&
         matches_any({"*:[03]0.000", "*:[03]0"}, std::string(timestamp));
}

// The message starts with a line that gives the place.
std::string skip_reason(const pugi::xml_node& test) {
  const std::string_view message = test.child("skipped").attribute("message").value();
  const auto newline = message.find('\n');
  const auto reason = newline == std::string_view::npos ? "" : trim(message.substr(newline));
  return std::string(reason.empty() ? "no reason given" : reason);
}

std::string failures_of(const pugi::xml_node& test) {
  Excerpt text;
  for (const pugi::xml_node& failure : test.children("failure")) {
    text.add(trim(failure.attribute("message").value()));
    text.add("\n");
  }
  for (const auto& [attribute, name] :
       {std::pair{"type_param", "TypeParam"}, {"value_param", "GetParam()"}}) {
    const std::string value = test.attribute(attribute).value();
    if (!value.empty()) text.add(sformat("where {} = {}\n", name, value));
  }
  return std::string(trim(text.text()));
}

CaseResult read_case(const std::string& fixture, const pugi::xml_node& test) {
  const std::string name = test.attribute("name").value();
  const std::string_view verdict = test.attribute("result").value();
  CaseResult result{.name = name.empty() ? "" : fixture + "." + name,
                    .outcome = Outcome::passed,
                    .seconds = test.attribute("time").as_double()};
  if (!test.child("failure").empty()) {
    result.outcome = Outcome::failed;
    result.message = failures_of(test);
  } else if (std::string_view(test.attribute("status").value()) == "notrun") {
    result.outcome = Outcome::skipped;
    result.message = "disabled";
    result.began = false;
  } else if (!name.empty() && never_began(test.attribute("timestamp").value())) {
    result.outcome = Outcome::not_run;
    result.began = false;
  } else if (test.attribute("status").empty()) {
    result.outcome = Outcome::failed;
    result.message = "the program listed it, and did not run it";
    result.began = false;
  } else if (verdict == "skipped" || !test.child("skipped").empty()) {
    result.outcome = Outcome::skipped;
    result.message = skip_reason(test);
  }
  return result;
}

}  // namespace

std::optional<std::vector<GtestCase>> parse_gtest_report(std::string xml) {
  pugi::xml_document document;
  if (!document.load_buffer_inplace(xml.data(), xml.size(), pugi::parse_default,
                                    pugi::encoding_utf8) ||
      document.child("testsuites").empty()) {
    return std::nullopt;
  }
  std::vector<GtestCase> cases;
  for (const pugi::xml_node& suite : document.child("testsuites").children("testsuite")) {
    const std::string fixture = suite.attribute("name").value();
    for (const pugi::xml_node& test : suite.children("testcase")) {
      cases.push_back({fixture, read_case(fixture, test)});
    }
  }
  return cases;
}

Strings parse_gtest_console_list(std::string_view text) {
  Strings names;
  std::string fixture;
  for (const std::string& line : split(text, "\n")) {
    const Strings parts = words(line.substr(0, line.find("  # ")));
    if (parts.size() == 1 && line.starts_with("  ") && !fixture.empty()) {
      names.push_back(fixture + parts[0]);
    } else {
      fixture = parts.size() == 1 && parts[0].ends_with('.') ? parts[0] : "";
    }
  }
  return names;
}

}  // namespace kpack
