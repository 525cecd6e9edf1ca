// The adapter for Catch2. Versions 2 and 3 run and report alike, but list differently.
#include <algorithm>
#include <cstdint>
#include <cstdlib>

#include "base/files.hpp"
#include "base/format.hpp"
#include "frameworks/streamed_session.hpp"

namespace kpack {
namespace {

constexpr int all_skipped_code = 4;
constexpr std::string_view heading_of_whole_list = "All available test cases:";
constexpr std::string_view heading_of_filtered_list = "Matching test cases:";

// "[a][b c]" gives "a" and "b c".
Strings catch2_labels(std::string_view tags) {
  Strings labels = split(tags, "[]");
  std::erase(labels, "");
  return labels;
}

// Version 2 lists only on its console. Its list with tags wraps long names, and its list of bare
// names has no start or end. Given both flags, it prints the first list, a count, and the second
// list. Returns nothing unless `text` contains all three.
std::optional<std::vector<Case>> parse_catch2_v2_list(std::string_view text) {
  const Strings lines = split(text, "\n");
  const auto heading = std::find_if(lines.begin(), lines.end(), [](const std::string& line) {
    return line.ends_with(heading_of_whole_list) || line.ends_with(heading_of_filtered_list);
  });
  if (heading == lines.end()) return std::nullopt;
  const auto is_total = [](const auto& line) { return matches_glob("[0-9]* test case*", line); };
  const auto total = std::find_if(heading + 1, lines.end(), is_total);
  if (total == lines.end()) return std::nullopt;
  const std::ptrdiff_t count = std::strtol(total->c_str(), nullptr, 10);
  if (lines.end() - total - 2 <= count) return std::nullopt;

  // A name is indented by 2, its continuation by 4, and its tags by 6.
  Strings tags;
  for (auto line = heading + 1; line != total; ++line) {
    const auto indent = line->find_first_not_of(' ');
    if (indent == 6 && !tags.empty()) {
      tags.back() += line->substr(indent);
    } else if (indent == 2 || indent == 3) {
      tags.emplace_back();
    }
  }
  if (std::ssize(tags) != count) return std::nullopt;

  CaseList cases;
  auto line = total + 2;
  for (const auto& text_of_tags : tags) {
    const std::string_view name = *line++;
    const bool quoted = name.starts_with("\"#") && name.ends_with('"');
    cases.add(as_in_xml(quoted ? name.substr(1, name.size() - 2) : name),
              catch2_labels(text_of_tags));
  }
  return cases.take();
}

// Returns the test spec that selects the case `key`. The spec may select other cases too, because
// Catch2 ignores letter case and cannot escape a `*` at either end.
std::string spec_for(const std::string& key) {
  std::string spec = "\"";
  for (const char c : key.substr(0, key.find("\\x"))) {
    if (contains("\\\",[]", {&c, 1})) spec += '\\';
    spec += c;
  }
  // "exclude:" would negate the spec, and a newline would end it, since the file has a spec a line.
  if (key.starts_with("exclude:")) spec[1] = '*';
  return spec.substr(0, spec.find('\n')) +
         (contains(key, "\n") || contains(key, "\\x") ? "*\"" : "\"");
}

// What spec_for(key) matches.
std::string pattern_for(const std::string& key) {
  const std::size_t cut = std::min(key.find("\\x"), key.find('\n'));
  const std::string pattern = cut == std::string::npos ? key : key.substr(0, cut) + "*";
  return key.starts_with("exclude:") ? "*" + pattern.substr(1) : pattern;
}

std::string specs_for(const CaseFilter& filter) {
  std::string specs;
  std::string unwanted;
  for (const auto& key : filter.excluded) unwanted += "~" + spec_for(key);
  for (const auto& [wanted, unless] : filter.patterns) {
    for (const auto& piece : pieces_of(wanted)) specs += spec_for(piece);
    for (const auto& piece : filter.ruled_out) specs += "~" + spec_for(piece);
    for (const auto& piece : unless) specs += "~" + spec_for(piece);
    specs += "~[.]\n";
  }
  for (const Case* test : filter.cases) {
    const bool is_exact = !contains(pattern_for(test->key), "*");
    specs += spec_for(test->key) + (is_exact ? "" : unwanted) + "\n";
  }
  return specs;
}

Strings select_case(const Case& test) {
  return {spec_for(test.key.empty() ? test.name : test.key)};
}

enum class Version { two, three };

class Catch2Session : public StreamedSession {
 public:
  Catch2Session(const Request& request, const std::string& scratch, Command& command,
                Version version)
      : StreamedSession(request, scratch, {"*All tests passed (*", "*test cases: *assertions: *"},
                        {SIZE_MAX, FilterSyntax::specs, pattern_for}),
        specs_path_(scratch + ".specs") {
    const auto add = [&](const Strings& arguments) { add_arguments(command, arguments); };
    for (const auto& argument : request.arguments) {
      // The user's tags were applied when listing. Here they would select cases beyond the filter.
      const bool is_spec = argument.starts_with('[') || argument.starts_with('~');
      if (filter().empty() || !is_spec) add({argument});
    }
    const auto user_gave = [&](std::string_view flag) {
      return std::ranges::any_of(request.arguments,
                                 [&](auto& word) { return word.starts_with(flag); });
    };
    if (request.wants_live_report || listing()) add({"--reporter", "xml", "--out", report_path()});
    // Only the console's form of the list tells whether main() has added a filter.
    if (listing()) add({"--list-tests", "--reporter", "console::out=-"});
    if (!user_gave("--durations") && !user_gave("-d")) add({"--durations", "yes"});
    if (request.stop_at_failure && !user_gave("--abort") && !user_gave("-a")) add({"--abort"});
    // Since 3.9 the order is random unless it is given, and duplicate names are told apart by
    // order.
    if (!user_gave("--order")) {
      add({"--order", request.shuffle_seed != 0 && !filter().is_one_case() ? "rand" : "decl"});
    }
    if (request.shuffle_seed != 0 && !user_gave("--rng-seed")) {
      add({"--rng-seed", std::to_string(request.shuffle_seed)});
    }
    if (version == Version::three) mark_twins();
    if (filter().empty()) return;
    // Version 3 can run one shard of the cases that a spec matches, and so one of several twins.
    if (filter().is_one_case() && filter().cases.front()->twins != 0 && !user_gave("--order") &&
        !user_gave("--shard-")) {
      twin_ = filter().cases.front();
      add({"--shard-count", std::to_string(twin_->twins), "--shard-index",
           std::to_string(twin_->twin_index - 1)});
    }
    Fd::open(specs_path_, O_WRONLY | O_CREAT).write(specs_for(filter()));
    add({"--input-file", specs_path_});
  }

  void finish(ProcessReport& report) override {
    remove_tree(specs_path_);
    report.has_unlisted_cases = listing() && !contains(report.output, heading_of_whole_list);
    StreamedSession::finish(report);
    // Version 2 takes only one --reporter, and main() may have added its own.
    if (!report.finished() && request().wants_live_report && request().arguments.empty() &&
        contains(report.output, "Unrecognised token: --reporter"))
      report.unsupported = Unsupported::live_report;
    const auto skips = std::ranges::count(report.results, Outcome::skipped, &CaseResult::outcome);
    if (report.finished() && report.ending.exited_with(all_skipped_code) &&
        skips == std::ssize(report.results))
      report.framework_end = Finished{.exit_code_explained = true};
  }

 private:
  void on_start(const XmlElement& element) override {
    if (element.name == "TestCase" && !listing()) {
      const Case& test = add_case(element["name"], catch2_labels(element["tags"]));
      begin_case(twin_ != nullptr && twin_->key == test.key ? twin_->name : test.name, element,
                 {{"tags", element["tags"]}});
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
  const Case* twin_ = nullptr;
  Strings sections_;
  std::string text_;  // The text of the last name or expression.
  std::string expansion_;
  std::string skip_reason_;
};

class Catch2v2Listing : public Session {
 public:
  Catch2v2Listing(const Request& request, const std::string& /*scratch*/, Command& command) {
    add_arguments(command, request.arguments);
    add_arguments(command, {"--list-tests", "--list-test-names-only"});
  }

  void read(std::string_view output) override {
    if (text_.size() <= longest_console_list) text_ += output;
  }

  // The exit code is the number of cases, so any code is fine.
  void finish(ProcessReport& report) override {
    if (report.ending.kind == Ending::Kind::exited) report.listed = parse_catch2_v2_list(text_);
    if (report.listed) report.framework_end = Finished{};
    report.has_unlisted_cases = contains(text_, heading_of_filtered_list);
  }

 private:
  std::string text_;
};

std::unique_ptr<Session> start_v2(const Request& request, const std::string& scratch,
                                  Command& command) {
  if (request.lists()) return start_session<Catch2v2Listing>(request, scratch, command);
  return std::make_unique<Catch2Session>(request, scratch, command, Version::two);
}

std::unique_ptr<Session> start_v3(const Request& request, const std::string& scratch,
                                  Command& command) {
  return std::make_unique<Catch2Session>(request, scratch, command, Version::three);
}

}  // namespace

// The first mark is from the console's heading. The second is the symbol that TEST_CASE uses, for a
// program that links Catch2 as a shared library.
const Framework& catch2_v2_framework() {
  static const Marks marks{" is a Catch v", "_ZN5Catch7AutoRegC1EPNS_12ITestInvoker"};
  static const Framework framework{.name = "catch2-v2",
                                   .title = "Catch2 2",
                                   .start = start_v2,
                                   .marks = marks,
                                   .select_case = select_case};
  return framework;
}

const Framework& catch2_v3_framework() {
  static const Marks marks{" is a Catch2 v", "_ZN5Catch7AutoRegC1ENS_6Detail10unique_ptr"};
  static const Framework framework{.name = "catch2-v3",
                                   .title = "Catch2 3",
                                   .start = start_v3,
                                   .marks = marks,
                                   .select_case = select_case};
  return framework;
}

}  // namespace kpack
