// Catch2. Its versions 2 and 3 run and report alike, but list differently.
#include <algorithm>
#include <cstdint>

#include "base/files.hpp"
#include "base/format.hpp"
#include "frameworks/catch2_v2_list.hpp"
#include "frameworks/streamed_session.hpp"

namespace kpack {
namespace {

constexpr int all_skipped_code = 4;

// A `*` at either end cannot be escaped. It may select more than was meant, as may a name that
// differs only in case, and the scheduler ignores such results.
std::string spec_for(const std::string& key) {
  std::string spec = "\"";
  for (const char c : key.substr(0, key.find("\\x"))) {
    if (contains("\\\",[]", {&c, 1})) spec += '\\';
    spec += c;
  }
  // That prefix would turn the sense around, and a file of specs has one on each line.
  if (key.starts_with("exclude:")) spec[1] = '*';
  return spec.substr(0, spec.find('\n')) +
         (contains(key, "\n") || contains(key, "\\x") ? "*\"" : "\"");
}

std::string specs_for(const Choice& choice) {
  std::string specs;
  for (const auto& [text, rest] : choice.prefixes) specs += spec_for(text + rest) + "~[.]\n";
  for (const Case* test : choice.cases) specs += spec_for(test->key) + "\n";
  return specs;
}

class Catch2Session : public StreamedSession {
 public:
  Catch2Session(const Request& request, const std::string& scratch, Command& command)
      : StreamedSession(request, scratch, {"*All tests passed (*", "*test cases: *assertions: *"},
                        {SIZE_MAX, false}),
        specs_path_(scratch + ".specs") {
    Strings& arguments = command.arguments;
    for (const auto& argument : request.arguments) {
      // The list has applied the user's tags. Here they would add to our names.
      const bool is_spec = argument.starts_with('[') || argument.starts_with('~');
      if (choice().empty() || !is_spec) arguments.push_back(argument);
    }
    const auto add = [&](const Strings& more) {
      arguments.insert(arguments.end(), more.begin(), more.end());
    };
    const auto user_gave = [&](std::string_view flag) {
      return std::any_of(request.arguments.begin(), request.arguments.end(),
                         [&](const std::string& argument) { return argument.starts_with(flag); });
    };
    add({"--reporter", "xml", "--out", report_path()});
    if (listing()) add({"--list-tests"});
    if (!user_gave("--durations") && !user_gave("-d")) add({"--durations", "yes"});
    if (request.stop_at_failure && !user_gave("--abort") && !user_gave("-a")) add({"--abort"});
    // Since 3.9 the order is random unless it is given, and twins are known by their order.
    if (!user_gave("--order")) {
      add({"--order", request.shuffle_seed != 0 && !choice().is_one_case() ? "rand" : "decl"});
    }
    if (request.shuffle_seed != 0 && !user_gave("--rng-seed")) {
      add({"--rng-seed", std::to_string(request.shuffle_seed)});
    }
    if (choice().empty()) return;
    Fd::open(specs_path_, O_WRONLY | O_CREAT).write(specs_for(choice()));
    add({"--input-file", specs_path_});
  }

  void finish(ProcessReport& findings) override {
    remove_tree(specs_path_);
    StreamedSession::finish(findings);
    findings.ending_explained |=
        findings.ending.exited_with(all_skipped_code) &&
        std::all_of(findings.results.begin(), findings.results.end(),
                    [](const CaseResult& result) { return result.outcome == Outcome::skipped; });
  }

 private:
  void on_start(const XmlElement& element) override {
    if (element.name == "TestCase" && !listing()) {
      begin_case(add_case(element["name"], catch2_labels(element["tags"])).name);
      skip_reason_.clear();
    } else if (element.name == "Section") {
      sections_.push_back(element["name"]);
    }
  }

  void on_end(const XmlElement& element) override {
    const std::string& name = element.name;
    if (name == "Name" || name == "Original") {
      text_ = element.text;
    } else if (name == "Tags") {
      add_case(text_, catch2_labels(element.text));
    } else if (name == "Section" && !sections_.empty()) {
      sections_.pop_back();
    } else if (name == "StdOut" || name == "StdErr") {
      add_diverted_output(element.text);
    } else if (name == "OverallResult") {
      end_with(element);
    } else {
      read_remark(element);
    }
  }

  void read_remark(const XmlElement& element) {
    const std::string& name = element.name;
    const auto remark = [&](const std::string& text) {
      explain(element, sections_.empty() ? text : text + ", in section " + join(sections_, " / "));
    };
    if (name == "Expanded") {
      expansion_ = element.text;
    } else if (name == "Expression" && element["success"] == "false") {
      remark(sformat("{}({}) failed, with {}", element["type"], text_, expansion_));
    } else if (name == "Skip") {
      skip_reason_ = element.text;
    } else if (name == "Info" || name == "Warning" || name == "Failure") {
      remark(element.text);
    } else if (name == "Exception" || name == "FatalErrorCondition") {
      remark(name == "Exception" ? "it threw: " + element.text : element.text);
      if (name != "Exception") note_crash();
    }
  }

  void end_with(const XmlElement& verdict) {
    const std::string skips = verdict["skips"];
    const std::string seconds = verdict["durationInSeconds"];
    if (verdict["success"] != "true") return end_case(Outcome::failed, seconds);
    const bool skipped = !skips.empty() && skips != "0";
    end_case(skipped ? Outcome::skipped : Outcome::passed, seconds, skip_reason_);
  }

  std::string specs_path_;
  Strings sections_;
  std::string text_;  // Of the last name or expression.
  std::string expansion_;
  std::string skip_reason_;
};

class Catch2v2Listing : public Session {
 public:
  Catch2v2Listing(const Request& request, const std::string& /*scratch*/, Command& command) {
    Strings& arguments = command.arguments;
    arguments.insert(arguments.end(), request.arguments.begin(), request.arguments.end());
    arguments.insert(arguments.end(), {"--list-tests", "--list-test-names-only"});
  }

  void read(std::string_view output) override {
    output_.add(output);
    if (text_.size() <= longest_console_list) text_ += output;
  }

  // Its exit code is the number of cases.
  void finish(ProcessReport& findings) override {
    findings.output = output_.text();
    if (findings.ending.kind == Ending::Kind::exited) findings.listed = parse_catch2_v2_list(text_);
    findings.complete = findings.listed.has_value();
  }

 private:
  Excerpt output_;
  std::string text_;
};

std::unique_ptr<Session> start_v2(const Request& request, const std::string& scratch,
                                  Command& command) {
  return request.action == Request::Action::list
             ? start_session<Catch2v2Listing>(request, scratch, command)
             : start_session<Catch2Session>(request, scratch, command);
}

}  // namespace

// The first mark is from its console's heading. The second is TEST_CASE, where Catch2 is shared.
const Framework& catch2_v2_framework() {
  static const Framework framework{"catch2-v2",
                                   "Catch2 2",
                                   {" is a Catch v", "_ZN5Catch7AutoRegC1EPNS_12ITestInvoker"},
                                   true,
                                   start_v2};
  return framework;
}

const Framework& catch2_v3_framework() {
  static const Framework framework{"catch2-v3",
                                   "Catch2 3",
                                   {" is a Catch2 v", "_ZN5Catch7AutoRegC1ENS_6Detail10unique_ptr"},
                                   true,
                                   start_session<Catch2Session>};
  return framework;
}

}  // namespace kpack
