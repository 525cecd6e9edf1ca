// What Catch2 and doctest have in common. Each writes an XML file as it goes, and flushes it at the
// start and the end of every case. So a verdict outlives a later crash, and no output can forge
// one.
#pragma once

#include <chrono>
#include <string>

#include "frameworks/case_list.hpp"
#include "frameworks/choice.hpp"
#include "frameworks/excerpt.hpp"
#include "frameworks/framework.hpp"
#include "frameworks/growing_file.hpp"
#include "frameworks/xml_stream.hpp"

namespace kpack {

class StreamedSession : public Session {
 public:
  void read(std::string_view output) override { output_.add(output); }
  std::string look() override;
  [[nodiscard]] Position position() const override { return position_; }
  void finish(ProcessReport& findings) override;

 protected:
  // `summary_marks` show that the framework's own console ran to its end.
  StreamedSession(const Request& request, const std::string& scratch, Strings summary_marks,
                  FilterLimits limits);

  [[nodiscard]] const Request& request() const { return request_; }
  [[nodiscard]] bool listing() const { return request_.action == Request::Action::list; }
  [[nodiscard]] const std::string& report_path() const { return report_.path(); }
  [[nodiscard]] const Choice& choice() const { return choice_; }

  virtual void on_start(const XmlElement& element) = 0;
  virtual void on_end(const XmlElement& element) = 0;

  // For those two to call. A case is added whether it is listed or run.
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
  // Takes back a case that has begun: another process must run it.
  void withdraw_case();
  void skip_disabled_case(const std::string& name);
  void note_possible_stop() { left_some_ = true; }

 private:
  void read_end(const XmlElement& element);
  void finish_list(ProcessReport& findings);
  void finish_without_report(ProcessReport& findings) const;

  const Request& request_;
  Choice choice_;
  GrowingFile report_;
  Strings summary_marks_;
  XmlStream xml_;
  Excerpt output_;
  std::string diverted_;  // Since the last look.

  CaseList cases_;
  std::vector<CaseResult> results_;
  std::size_t kept_bytes_ = 0;
  Position position_;
  std::chrono::steady_clock::time_point began_;
  Excerpt message_;
  Excerpt case_output_;
  bool left_some_ = choice_.left_some;
  bool withdrew_ = false;
  bool crashed_ = false;
  bool ended_ = false;
};

}  // namespace kpack
