// What the adapters for Catch2 and doctest share. Both frameworks write an XML file as they go, and
// flush it at the start and the end of every case. So a verdict survives a later crash, and a
// test's output cannot forge a verdict.
#pragma once

#include <chrono>
#include <functional>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "frameworks/filter.hpp"
#include "frameworks/framework.hpp"
#include "frameworks/name_index.hpp"
#include "frameworks/process_output.hpp"

namespace kpack {

struct XmlElement {
  std::string name;
  std::map<std::string, std::string, std::less<>> attributes;
  std::string text;  // Set at the end tag: an excerpt of the text just before that tag, trimmed.

  // Returns "" for an attribute that the element lacks.
  [[nodiscard]] std::string operator[](std::string_view attribute) const;
};

// Reads the XML report of Catch2 or doctest while the test program is still writing it.
//
// Expat does the parsing, but these reports are often not well-formed, and Expat stops at the first
// error. To stop would lose every later verdict. Three things go wrong in practice:
//
// - Names and output contain bytes that XML forbids, such as a form feed or an encoded surrogate,
//   or that it rewrites, such as a newline in an attribute. So each such byte is given to Expat as
//   a harmless character, and changed back afterwards.
// - A forked child that crashes closes every open element, and its parent then closes them again.
//   So an end tag that matches nothing is still reported.
// - A write is torn. So after any other error, reading resumes at the next tag. The writers escape
//   every `<` in names and text, so a test's output cannot pass for a tag.
//
// Each read() parses what is pending as a final piece, with a new parser. A parser that was kept
// could defer an unfinished tag until much more input came, and so hold back a verdict.
class XmlStream {
 public:
  using Handler = std::function<void(const XmlElement&)>;
  XmlStream(Handler on_start, Handler on_end);

  // Calls the handlers for every tag that `bytes` complete. Memory stays bounded for any input.
  void read(std::string_view bytes);

 private:
  std::size_t parse(std::string_view xml);
  void start_element(const char* name, const char** attributes);
  void end_element(std::string_view name);

  Handler on_start_;
  Handler on_end_;
  std::string pending_;  // An unfinished tag, disguised for Expat.
  Excerpt text_;
  std::vector<XmlElement> open_;
};

// Gives unique names to the cases of Catch2 and doctest, in which a name may be any text and may
// occur twice. The second case called "name" becomes "name (2)".
class CaseList {
 public:
  Case& add(std::string_view key, const Strings& labels);
  std::vector<Case> take();
  // Makes take() number the cases whose names differ only in letter case, or not at all.
  void mark_twins() { marks_twins_ = true; }

 private:
  std::vector<Case> cases_;
  NameIndex names_;
  std::vector<std::size_t> counts_;  // How many cases have each of names_.
  bool marks_twins_ = false;
};

// Spells control characters and bad UTF-8 as \xNN, as the XML of Catch2 and doctest does.
std::string as_in_xml(std::string_view name);
// Replaces each \xNN with `*`, since a filter is matched against the name's original bytes.
std::string with_wildcards_for_escapes(std::string key);

class StreamedSession : public Session {
 public:
  std::string poll_files() override;
  [[nodiscard]] Position position() const override { return position_; }
  void finish(ProcessReport& report) override;

 protected:
  // `summary_marks` are globs that match the summary which the framework prints on its console.
  StreamedSession(const Request& request, const std::string& scratch, Strings summary_marks,
                  FilterLimits limits);

  [[nodiscard]] const Request& request() const { return request_; }
  [[nodiscard]] bool listing() const { return request_.lists(); }
  [[nodiscard]] const std::string& report_path() const { return file_.path(); }
  [[nodiscard]] const CaseFilter& filter() const { return filter_; }

  virtual void on_start(const XmlElement& element) = 0;
  virtual void on_end(const XmlElement& element) = 0;

  // on_start() and on_end() call the functions below. They add each case, whether listed or run.
  Case& add_case(std::string_view key, const Strings& labels) { return cases_.add(key, labels); }
  void mark_twins() { cases_.mark_twins(); }
  // `element` has the case's file and line.
  void begin_case(const std::string& name, const XmlElement& element,
                  std::vector<Property> properties);
  // Adds to the message of the case that is running.
  void explain(const XmlElement& place, std::string_view text);
  void add_diverted_output(std::string_view text);
  // The framework caught a fatal signal, and will write an end for a case that never reached it.
  void note_crash() { crashed_ = true; }
  void end_case(Outcome outcome, const std::string& seconds, const std::string& skip_reason = {});
  void skip_disabled_case(const std::string& name);

 private:
  void read_end(const XmlElement& element);
  void finish_list(ProcessReport& report);
  void finish_without_report(ProcessReport& report, const std::string& other_report) const;

  const Request& request_;
  CaseFilter filter_;
  GrowingFile file_;
  Strings summary_marks_;
  XmlStream xml_;
  std::string diverted_;  // The tests' output in the report, since the last poll.

  CaseList cases_;
  std::vector<CaseResult> results_;
  std::size_t kept_bytes_ = 0;
  Position position_;
  std::chrono::steady_clock::time_point began_;
  Excerpt message_;
  Excerpt case_output_;
  Details details_;
  bool has_root_ = false;  // The file is the report that was asked for.
  bool crashed_ = false;
  bool ended_ = false;
};

}  // namespace kpack
