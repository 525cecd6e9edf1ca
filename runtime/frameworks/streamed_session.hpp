// What the adapters for Catch2 and doctest share. Both frameworks write an XML file as they go, and
// flush it at the start and the end of every case. So a verdict survives a later crash, and a
// test's output cannot forge a verdict.
#pragma once

#include <chrono>
#include <string>

#include "frameworks/case_filter.hpp"
#include "frameworks/case_list.hpp"
#include "frameworks/excerpt.hpp"
#include "frameworks/framework.hpp"
#include "frameworks/growing_file.hpp"
#include "frameworks/xml_stream.hpp"

namespace kpack {

class StreamedSession : public Session {
 public:
  void read(std::string_view output) override { output_.add(output); }
  std::string poll_files() override;
  [[nodiscard]] Position position() const override { return position_; }
  void finish(ProcessReport& report) override;

 protected:
  // `summary_marks` are globs that match the summary which the framework prints on its console.
  StreamedSession(const Request& request, const std::string& scratch, Strings summary_marks,
                  FilterLimits limits);

  [[nodiscard]] const Request& request() const { return request_; }
  [[nodiscard]] bool listing() const { return request_.action == Request::Action::list; }
  [[nodiscard]] const std::string& report_path() const { return file_.path(); }
  [[nodiscard]] const CaseFilter& filter() const { return filter_; }

  virtual void on_start(const XmlElement& element) = 0;
  virtual void on_end(const XmlElement& element) = 0;

  // on_start() and on_end() call the functions below. They add each case, whether listed or run.
  Case& add_case(std::string_view key, Strings labels) {
    return cases_.add(key, std::move(labels));
  }
  void begin_case(const std::string& name);
  // Adds to the message of the case that is running.
  void explain(const XmlElement& place, std::string_view text);
  void add_diverted_output(std::string_view text);
  // The framework caught a fatal signal, and will write an end for a case that never reached it.
  void note_crash() { crashed_ = true; }
  void end_case(Outcome outcome, const std::string& seconds, const std::string& skip_reason = {});
  // Forgets the running case, which the framework aborted. Another process must run it.
  void withdraw_case();
  void skip_disabled_case(const std::string& name);

 private:
  void read_end(const XmlElement& element);
  void finish_list(ProcessReport& report);
  void finish_without_report(ProcessReport& report) const;

  const Request& request_;
  CaseFilter filter_;
  GrowingFile file_;
  Strings summary_marks_;
  XmlStream xml_;
  Excerpt output_;
  std::string diverted_;  // The tests' output in the report, since the last poll.

  CaseList cases_;
  std::vector<CaseResult> results_;
  std::size_t kept_bytes_ = 0;
  Position position_;
  std::chrono::steady_clock::time_point began_;
  Excerpt message_;
  Excerpt case_output_;
  EarlyStop early_stop_ = filter_.leaves_cases_out ? EarlyStop::between_cases : EarlyStop::none;
  bool crashed_ = false;
  bool ended_ = false;
};

}  // namespace kpack
