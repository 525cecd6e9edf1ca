#include "frameworks/streamed_session.hpp"

#include <expat.h>

#include <algorithm>
#include <cstdlib>
#include <memory>
#include <utility>

#include "base/exit_codes.hpp"
#include "base/files.hpp"
#include "base/format.hpp"
#include "base/text.hpp"

namespace kpack {
namespace {

constexpr std::size_t longest_tag = std::size_t{4} * 1024 * 1024;
constexpr std::size_t deepest_nesting = 10'000;
// Encloses each piece, which may contain several elements. No disguised input has this name, "é".
constexpr std::string_view outer_tag = "<\xC3\xA9>";
constexpr unsigned first_lead_byte = 0xC4;  // Of U+0100 in UTF-8.

// Spells each troublesome byte B as the character U+0100 + B. A "]" is troublesome because Catch2
// does not escape "]]>" at the start of a text.
std::string disguise(std::string_view bytes) {
  std::string xml;
  xml.reserve(bytes.size() + bytes.size() / 8);
  for (const char c : bytes) {
    const unsigned byte = static_cast<unsigned char>(c);
    if (byte >= 0x20 && byte < 0x7F && c != ']') {
      xml += c;
    } else {
      xml += static_cast<char>(first_lead_byte + (byte >> 6U));
      xml += static_cast<char>(0x80U | (byte & 0x3FU));
    }
  }
  return xml;
}

std::string undisguise(std::string_view xml) {
  const auto is_lead = [](unsigned char byte) { return byte >= first_lead_byte; };
  std::string bytes(xml.begin(), std::ranges::find_if(xml, is_lead));
  for (std::size_t at = bytes.size(); at < xml.size(); ++at) {
    unsigned byte = static_cast<unsigned char>(xml[at]);
    if (byte >= first_lead_byte && ++at < xml.size()) {
      byte = (byte - first_lead_byte) << 6U | (static_cast<unsigned char>(xml[at]) & 0x3FU);
    }
    bytes += static_cast<char>(byte);
  }
  return bytes;
}

std::string name_for(std::string_view key) {
  const std::string name = replace_all(std::string(trim(key)), "\n", " ");
  return name.empty() ? "(unnamed)" : name;
}

constexpr std::uint64_t declaration_size = 39;  // Of the XML declaration, with its newline.

bool is_root(const XmlElement& element) {
  const std::string_view name = element.name;
  return name == "doctest" || name == "Catch" || name == "Catch2TestRun" || name == "MatchingTests";
}

}  // namespace

std::string XmlElement::operator[](std::string_view attribute) const {
  const auto found = attributes.find(attribute);
  return found != attributes.end() ? found->second : "";
}

XmlStream::XmlStream(Handler on_start, Handler on_end)
    : on_start_(std::move(on_start)), on_end_(std::move(on_end)) {}

void XmlStream::read(std::string_view bytes) {
  pending_ += disguise(bytes);
  while (const std::size_t used = parse(pending_)) pending_.erase(0, used);
  if (pending_.size() > longest_tag) pending_.clear();  // The rest of that tag will read as text.
}

// Parses `xml` up to its first error, and returns how many bytes are done with.
std::size_t XmlStream::parse(std::string_view xml) {
  if (xml.empty()) return 0;
  const std::unique_ptr<XML_ParserStruct, void (*)(XML_Parser)> owner(XML_ParserCreate("UTF-8"),
                                                                      XML_ParserFree);
  XML_Parser parser = owner.get();
  XML_SetHashSalt(parser, 1);  // Expat would ask for random bytes, which a bare host may not give.
  XML_Parse(parser, outer_tag.data(), static_cast<int>(outer_tag.size()), XML_FALSE);
  XML_SetUserData(parser, this);
  XML_SetElementHandler(
      parser,
      [](void* self, const char* name, const char** attributes) {
        static_cast<XmlStream*>(self)->start_element(name, attributes);
      },
      [](void* self, const char* name) { static_cast<XmlStream*>(self)->end_element(name); });
  XML_SetCharacterDataHandler(parser, [](void* self, const char* text, int size) {
    static_cast<XmlStream*>(self)->text_.add(undisguise({text, static_cast<std::size_t>(size)}));
  });
  // This always ends in an error, since the outer element is never closed.
  XML_Parse(parser, xml.data(), static_cast<int>(xml.size()), XML_TRUE);

  const XML_Error error = XML_GetErrorCode(parser);
  const std::size_t at = std::min(
      static_cast<std::size_t>(XML_GetCurrentByteIndex(parser)) - outer_tag.size(), xml.size());
  if (error == XML_ERROR_NO_ELEMENTS || error == XML_ERROR_UNCLOSED_TOKEN) return at;
  if (error != XML_ERROR_TAG_MISMATCH) {
    return std::min(xml.find('<', std::max<std::size_t>(at, 1)), xml.size());
  }
  // The element began in an earlier piece, or is being closed twice. Expat points at its name.
  const std::size_t end = xml.find('>', at);
  end_element(xml.substr(at, end - at));
  return end + 1;
}

void XmlStream::start_element(const char* name, const char** attributes) {
  if (open_.size() == deepest_nesting) open_.pop_back();
  XmlElement& element = open_.emplace_back(XmlElement{name});
  for (; *attributes != nullptr; attributes += 2) {
    element.attributes.emplace(attributes[0], undisguise(attributes[1]));
  }
  text_ = {};
  on_start_(element);
}

void XmlStream::end_element(std::string_view name) {
  if (open_.empty() || open_.back().name != name) open_.push_back({std::string(name)});
  open_.back().text = trim(std::exchange(text_, {}).text());
  on_end_(open_.back());
  open_.pop_back();
}

Case& CaseList::add(std::string_view key, const Strings& labels) {
  const std::string name = name_for(key);
  const std::size_t number = names_.add(name).first;
  counts_.resize(names_.size());
  const std::size_t duplicate_index = ++counts_[number];
  Case& test = cases_.emplace_back(Case{name, labels, false, std::string(key), duplicate_index});
  if (duplicate_index == 1) return test;
  // Another case may really be called "name (2)".
  for (std::size_t copy = duplicate_index; !names_.add(test.name).second; ++copy)
    test.name = sformat("{} ({})", name, copy);
  counts_.push_back(1);
  return test;
}

std::vector<Case> CaseList::take() {
  // The first case with a name has it unchanged.
  for (Case& test : cases_) {
    if (test.duplicate_index == 1 && counts_[names_.add(test.name).first] == 1)
      test.duplicate_index = 0;
  }
  if (!marks_twins_) return std::move(cases_);
  NameIndex keys(cases_.size());
  std::vector<std::size_t> numbers;
  numbers.reserve(cases_.size());
  std::vector<std::size_t> twins(cases_.size());
  for (Case& test : cases_)
    test.twin_index = ++twins[numbers.emplace_back(keys.add(lower_case(test.key)).first)];
  for (std::size_t place = 0; place < cases_.size(); ++place) {
    Case& test = cases_[place];
    test.twins = twins[numbers[place]];
    if (test.twins == 1) test.twins = test.twin_index = 0;
  }
  return std::move(cases_);
}

std::string as_in_xml(std::string_view name) {
  std::string text;
  while (!name.empty()) {
    const auto byte = static_cast<unsigned char>(name[0]);
    const bool is_control = (byte < ' ' && (byte < '\t' || byte > '\r')) || byte == 0x7f;
    const std::size_t length = is_control ? 0 : utf8_length(name);
    text += name.substr(0, length);
    if (length == 0) text += sformat("\\x{:02X}", byte);
    name.remove_prefix(std::max<std::size_t>(length, 1));
  }
  return text;
}

std::string with_wildcards_for_escapes(std::string key) {
  for (auto at = key.find("\\x"); at != std::string::npos; at = key.find("\\x", at)) {
    key.replace(at, 4, 1, '*');
  }
  return key;
}

StreamedSession::StreamedSession(const Request& request, const std::string& scratch,
                                 Strings summary_marks, FilterLimits limits)
    : request_(request),
      filter_(plan_filter(request, limits)),
      file_(scratch + ".xml"),
      summary_marks_(std::move(summary_marks)),
      xml_(
          [this](const XmlElement& element) {
            has_root_ |= is_root(element);
            if (!crashed_) on_start(element);
          },
          [this](const XmlElement& element) { read_end(element); }) {}

// After a crash the framework closes the root element. If more XML follows, it was a forked child
// that crashed, and the rest is the parent's.
void StreamedSession::read_end(const XmlElement& element) {
  if (is_root(element)) {
    ended_ = !std::exchange(crashed_, false);
  } else if (!crashed_) {
    on_end(element);
  }
}

std::string StreamedSession::poll_files() {
  file_.read([this](std::string_view bytes) { xml_.read(bytes); });
  return std::exchange(diverted_, {});
}

void StreamedSession::begin_case(const std::string& name, const XmlElement& element,
                                 std::vector<Property> properties) {
  position_ = {position_.cases_begun + 1, name, position_.failures};
  std::erase_if(properties, [](const Property& property) { return property.value.empty(); });
  details_ = {element["filename"], static_cast<unsigned>(whole_number(element["line"]).value_or(0)),
              std::move(properties)};
  began_ = std::chrono::steady_clock::now();
  message_ = case_output_ = {};
}

void StreamedSession::explain(const XmlElement& place, std::string_view text) {
  const std::string file = place["filename"];
  if (!file.empty()) message_.add(sformat("{}:{}: ", file, place["line"]));
  message_.add(text);
  message_.add("\n");
}

void StreamedSession::add_diverted_output(std::string_view text) {
  const std::string lines = std::string(text) + "\n";
  case_output_.add(lines);
  diverted_ += lines;
}

void StreamedSession::end_case(Outcome outcome, const std::string& seconds,
                               const std::string& skip_reason) {
  if (position_.current_case.empty()) return;
  CaseResult& result =
      results_.emplace_back(CaseResult{std::exchange(position_.current_case, {}), outcome});
  result.seconds = std::strtod(seconds.c_str(), nullptr);
  result.details = std::move(details_);
  if (outcome == Outcome::skipped) {
    result.message = skip_reason.empty() ? "no reason given" : skip_reason;
  } else if (outcome == Outcome::failed) {
    ++position_.failures;
    const bool has_room = kept_bytes_ < most_output_kept;
    if (has_room) result.message = trim(message_.text());
    if (has_room) result.output = case_output_.text();
    kept_bytes_ += result.message.size() + result.output.size();
    if (result.message.empty()) result.message = "its framework says that it failed";
  }
}

void StreamedSession::skip_disabled_case(const std::string& name) {
  results_.push_back({name, Outcome::skipped, "disabled", "", 0, false});
}

void StreamedSession::finish(ProcessReport& report) {
  Excerpt other_report;
  if (!has_root_ && file_.bytes_read() > declaration_size)
    GrowingFile(file_.path()).read([&](std::string_view bytes) { other_report.add(bytes); });
  remove_tree(file_.path());
  if (listing()) return finish_list(report);
  if (!has_root_) return finish_without_report(report, other_report.text());

  // Output that bypasses the framework cannot be told apart by case, so the first failure gets it.
  const auto failure = std::ranges::find_if(results_, is_failure, &CaseResult::outcome);
  if (failure != results_.end()) failure->output.insert(0, report.output);

  report.left_cases_out =
      filter_.leaves_cases_out || (request_.stop_at_failure && position_.failures > 0);
  report.filter_had_patterns = !filter_.patterns.empty();
  if (!position_.current_case.empty()) {
    const std::string output = report.output + case_output_.text() + message_.text();
    report.framework_end = EndedInCase{{.name = position_.current_case,
                                        .output = output,
                                        .seconds = seconds_since(began_),
                                        .details = details_}};
  } else if (ended_) {
    report.framework_end = Finished{};
    if (!report.left_cases_out) report.listed = cases_.take();
  } else {
    report.framework_end = results_.empty() ? FrameworkEnd(EndedInSetUp{}) : EndedBetweenCases{};
  }
  report.results = std::move(results_);
}

void StreamedSession::finish_list(ProcessReport& report) {
  if (ended_) {
    report.framework_end = Finished{};
    report.listed = cases_.take();
  } else if (!file_.has_appeared() && matches_any(summary_marks_, report.output)) {
    report.framework_end =
        EndedElsewhere{", and ran them instead; its main() must pass its arguments on"};
  }
}

// If main() does not pass its arguments to the framework, or chooses another reporter, the program
// is judged as a plain one.
void StreamedSession::finish_without_report(ProcessReport& report,
                                            const std::string& other_report) const {
  report.framework_end = EndedInSetUp{};
  // Only a list can show that main() itself asked to skip, unless the framework has been seen to
  // run.
  const bool has_run =
      contains(report.output, " is a Catch") || contains(report.output, "[doctest]");
  report.may_ignore_arguments =
      !file_.has_appeared() && (has_run || !report.ending.exited_with(exit_code::test_skipped));
  if (request_.wants_live_report && other_report.empty() &&
      !matches_any(summary_marks_, report.output))
    return;
  report.output += other_report;
  report.framework_end = Finished{.exit_code_explained = true};
  report.listed = {Case{}};
  report.results = {result_of_program(report)};
}

}  // namespace kpack
