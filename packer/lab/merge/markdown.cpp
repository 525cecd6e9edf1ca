// Writes the result of a merge as Markdown, such as the summary of a step in GitHub Actions.
#include <algorithm>

#include "base/exit_codes.hpp"
#include "base/format.hpp"
#include "lab/merge/merge.hpp"
#include "report/record.hpp"
#include "report/terminal.hpp"

namespace kpack {
namespace {

// GitHub drops a step's whole summary if it is larger than this.
constexpr std::size_t most_bytes = std::size_t{1024} * 1024;
constexpr std::size_t most_machines = 500;
constexpr std::size_t most_comparisons = 20;
constexpr std::size_t most_stacks = 10;
constexpr std::size_t longest_text = 300;
constexpr std::size_t longest_stacks = 4000;

// Escapes text for a table's cell, which has one line. Markdown's special characters become HTML
// entities, which no renderer reads as markup.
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

std::string table_row(const Strings& cells) {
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

std::string table_head(const Strings& titles) {
  std::string rule = "|";
  for (std::size_t column = 0; column < titles.size(); ++column) rule += "---|";
  return "\n" + table_row(titles) + rule + "\n";
}

std::string and_more(std::size_t count, std::size_t shown) {
  return count > shown ? sformat("\nAnd {} more.\n", count - shown) : "";
}

std::string describe_section(const SummarySection& section, const Texts& texts) {
  const auto& tests = section.tests;
  if (tests.empty()) return {};
  std::string text = sformat("\n### {} ({})\n", section.title, tests.size()) +
                     table_head({"Test", "Where", "Message"});
  for (std::size_t i = 0; i < std::min(tests.size(), most_named); ++i) {
    const Result* result = tests[i].first;
    text += table_row(
        {tests[i].id, tests[i].describe_where(), texts[result != nullptr ? result->message : 0]});
  }
  return text + and_more(tests.size(), most_named);
}

std::string describe_figures(const FigureSection& section, const Texts& texts) {
  const auto& figures = section.figures;
  if (figures.empty()) return {};
  std::string text = sformat("\n### {} ({})\n", section.title, figures.size()) +
                     table_head({"Test", "Figure", "Where", "Hardware", "Value"});
  for (std::size_t i = 0; i < std::min(figures.size(), most_named); ++i) {
    const ListedFigure& listed = figures[i];
    text += table_row({texts[listed.id], texts[listed.figure->name], listed.where,
                       texts[listed.figure->hardware], listed.describe(texts)});
  }
  return text + and_more(figures.size(), most_named);
}

std::string describe_comparison(const Comparison& comparison, const Texts& texts) {
  Strings ids;
  for (const Texts::Id test : comparison.tests) ids.push_back(texts[test]);
  std::string text = sformat(
      "\n#### {}\n\nFails on {}. Passes on {}.\n", as_markdown(some_of(ids, 3)),
      as_markdown(some_of(comparison.fails_on)), as_markdown(some_of(comparison.passes_on)));
  if (comparison.differences.empty())
    return text + "\nThe reports show no difference between these machines.\n";
  text += table_head({"Fact", "Where it fails", "Where it passes", "Sets them apart"});
  for (const auto& [fact, failing, passing, separates] : comparison.differences)
    text += table_row({fact, some_of(failing), some_of(passing), separates ? "yes" : "in part"});
  return text;
}

std::string describe_comparisons(const std::vector<Comparison>& comparisons, const Texts& texts) {
  if (comparisons.empty()) return {};
  std::string text = "\n### What sets the failing machines apart\n";
  for (std::size_t i = 0; i < std::min(comparisons.size(), most_comparisons); ++i)
    text += describe_comparison(comparisons[i], texts);
  return text + and_more(comparisons.size(), most_comparisons);
}

// An indented block is code, whatever it holds, and no line of it can end the block.
std::string as_code(std::string_view text) {
  return "\n    " + replace_all(printable(trim(text)), "\n", "\n    ") + "\n";
}

// Returns the source, properties, kept files and stacks of `result`, or "" if it has only a source.
std::string evidence_of(const Result& result, const Texts& texts) {
  Strings lines;
  for (const auto& [name, value] : unpack_properties(texts[result.properties]))
    lines.push_back(sformat("{} = {}", name, value.substr(0, longest_text)));
  for (const auto& path : unpack_paths(texts[result.files])) lines.push_back("file: " + path);
  if (lines.size() > most_named) {
    const std::size_t rest = lines.size() - most_named;
    lines.resize(most_named);
    lines.push_back(sformat("and {} more", rest));
  }
  const std::string& stacks = texts[result.stacks];
  if (!stacks.empty()) lines.emplace_back(trim(stacks.substr(0, longest_stacks)));
  if (stacks.size() > longest_stacks) lines.emplace_back("[the rest is in the other reports]");
  if (!lines.empty() && result.file != 0)
    lines.insert(lines.begin(), sformat("source: {}:{}", texts[result.file], result.line));
  return join(lines, "\n");
}

// The failed and the flaky tests are the first two sections.
std::string describe_evidence(const Summary& summary, const Texts& texts) {
  std::string text;
  std::size_t count = 0;
  for (std::size_t section = 0; section < 2; ++section) {
    for (const ListedTest& test : summary.sections[section].tests) {
      const std::string evidence = evidence_of(*test.first, texts);
      if (evidence.empty() || ++count > most_stacks) continue;
      text += sformat("\n#### {} on {}\n{}", as_markdown(test.id), as_markdown(test.labels.front()),
                      as_code(evidence));
    }
  }
  return count == 0 ? ""
                    : "\n### Stacks, files and properties\n" + text + and_more(count, most_stacks);
}

std::string describe_machines(const Merged& all) {
  std::string text = "\n### Machines\n" + table_head({"Machine", "Result", "GPUs and driver",
                                                      "libc that ran", "CPU", "Kernel"});
  for (std::size_t i = 0; i < std::min(all.runs.size(), most_machines); ++i) {
    const RunResults& run = all.runs[i];
    Strings result{all.metadata[i].is_lost ? "incomplete" : run.tally.describe()};
    if (!run.kept.folder.empty()) result.push_back(describe_kept(run.kept));
    result.insert(result.end(), run.warnings.begin(), run.warnings.end());
    text += table_row({run.label, join(result, "; "), describe_devices(run), run.libc,
                       std::string(trim(run.cpu_model + " " + run.cpu_level)), run.kernel});
  }
  return text + and_more(all.runs.size(), most_machines);
}

// Cuts `text` after a whole line, so that it has at most `room` bytes.
std::string cut_to_fit(std::string text, std::size_t room) {
  constexpr std::string_view note =
      "\nThe rest is left out, since a summary is limited to 1 MiB.\n";
  if (text.size() <= room) return text;
  print_warning("the Markdown is cut short, since GitHub limits a step's summary to 1 MiB");
  const std::size_t end =
      room > note.size() ? text.rfind('\n', room - note.size() - 1) : std::string::npos;
  return end == std::string::npos ? "" : text.substr(0, end + 1) += note;
}

}  // namespace

void write_markdown(const Merged& all, const Summary& summary, ReportFile& file) {
  std::string text =
      sformat("{}## {}: {}\n\n", file.bytes_before() > 0 ? "\n\n" : "",
              all.exit_code == exit_code::success ? "Passed" : "Failed", all.tally.describe());
  for (std::size_t i = 0; i < std::min(all.problems.size(), most_machines); ++i)
    text += "- " + as_markdown(all.problems[i]) + "\n";
  text += and_more(all.problems.size(), most_machines);
  for (const auto& sentence : describe_parts(all)) text += "- " + as_markdown(sentence) + "\n";
  for (const SummarySection& section : summary.sections)
    text += describe_section(section, all.texts);
  for (const FigureSection& section : summary.figure_sections) {
    if (all.fails_if_slower || !section.is_caveat) text += describe_figures(section, all.texts);
  }
  text += describe_comparisons(summary.comparisons, all.texts);
  text += describe_evidence(summary, all.texts);
  text += describe_machines(all);
  const std::size_t room = most_bytes - std::min<std::size_t>(file.bytes_before(), most_bytes);
  file.write(cut_to_fit(std::move(text), room));
}

}  // namespace kpack
