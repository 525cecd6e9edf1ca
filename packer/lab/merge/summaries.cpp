// The console's summary and the Markdown one, which tell the same.
#include "base/exit_codes.hpp"
#include "base/format.hpp"
#include "lab/merge/findings.hpp"
#include "lab/merge/merge.hpp"
#include "report/terminal.hpp"

namespace kpack {
namespace {

// GitHub takes a step summary of up to 1 MiB.
constexpr std::size_t most_named = 50;
constexpr std::size_t most_machines = 500;
constexpr std::size_t longest_text = 300;

std::string where(const Finding& finding) {
  const Result& result = *finding.first;
  std::string text = finding.pattern.empty() ? "on " + some_of(finding.places, 4) : finding.pattern;
  if (result.change == Change::slower)
    text += sformat(": {:.1f} s, from {:.1f} s", result.seconds, result.seconds_before);
  return text;
}

// An entity is only ever text, and a table's cell has one line.
std::string as_markdown(std::string_view text) {
  std::string out;
  for (const char c : printable(text.substr(0, longest_text))) {
    if (c == '\n' || c == '\r') {
      out += ' ';
    } else {
      out += contains("\\`*_[]<>|&~#!$@:", {&c, 1}) ? sformat("&#{};", static_cast<int>(c))
                                                    : std::string{c};
    }
  }
  return out;
}

std::string row(const Strings& cells) {
  std::string line = "|";
  for (const auto& cell : cells) line += " " + as_markdown(cell) + " |";
  return line + "\n";
}

std::string describe_devices(const RunResults& run) {
  Strings kinds;
  for (const RunDevice& device : run.devices) {
    const std::string kind =
        join(words(sformat("{} {} {}", device.name, device.architecture, device.driver)), " ");
    if (!contains(kinds, kind)) kinds.push_back(kind);
  }
  return join(kinds, ", ");
}

}  // namespace

void print_summary(const Merged& all) {
  const auto colour = [](Colour wanted) { return wants_colour() ? wanted : Colour::none; };
  for (const auto& [title, key, findings] : sections_of(all)) {
    if (!findings.empty()) print_line(sformat("{} ({}):", title, findings.size()));
    for (std::size_t i = 0; i < std::min(findings.size(), most_named); ++i) {
      print_line(sformat("  {}, {}", findings[i].id, where(findings[i])));
    }
    if (findings.size() > most_named)
      print_line(sformat("  and {} more", findings.size() - most_named));
  }
  for (const RunResults& run : all.runs) {
    for (const auto& warning : run.warnings) print_warning(sformat("{}: {}", run.label, warning));
  }
  for (const auto& problem : all.problems) print_line(problem, colour(Colour::red));
  const bool is_incomplete = all.exit_code == exit_code::failure && !all.problems.empty();
  print_line(sformat("{}{}: {}", count_of(all.runs.size(), "run"),
                     is_incomplete ? ", incomplete" : "", all.tally.describe()),
             colour(all.exit_code == exit_code::success ? Colour::green : Colour::red));
}

void write_markdown(const Merged& all, ReportFile& file) {
  file.write(sformat("## {}: {}\n\n", all.exit_code == exit_code::success ? "Passed" : "Failed",
                     all.tally.describe()));
  for (std::size_t i = 0; i < std::min(all.problems.size(), most_machines); ++i)
    file.write("- " + as_markdown(all.problems[i]) + "\n");
  for (const auto& [title, key, findings] : sections_of(all)) {
    if (findings.empty()) continue;
    file.write(sformat("\n### {} ({})\n\n| Test | Where | Message |\n|---|---|---|\n", title,
                       findings.size()));
    for (std::size_t i = 0; i < std::min(findings.size(), most_named); ++i) {
      file.write(row({findings[i].id, where(findings[i]), all.texts[findings[i].first->message]}));
    }
    if (findings.size() > most_named)
      file.write(sformat("\nAnd {} more.\n", findings.size() - most_named));
  }
  file.write(
      "\n### Machines\n\n| Machine | Result | GPUs and driver | glibc |\n|---|---|---|---|\n");
  for (std::size_t i = 0; i < std::min(all.runs.size(), most_machines); ++i) {
    const RunResults& run = all.runs[i];
    Strings result{all.places[i].is_lost ? "incomplete" : run.tally.describe()};
    result.insert(result.end(), run.warnings.begin(), run.warnings.end());
    file.write(row({run.label, join(result, "; "), describe_devices(run), run.glibc}));
  }
}

}  // namespace kpack
