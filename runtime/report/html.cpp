// The page's data is JSON, with a column of numbers for each field of a run's results, so that a
// browser reads a million results quickly. page.js declares the types.
#include "report/html.hpp"

#include <array>
#include <cmath>
#include <functional>
#include <utility>

#include "base/files.hpp"
#include "base/format.hpp"
#include "base/path.hpp"
#include "page_text.hpp"

namespace kpack {
namespace {

constexpr std::size_t output_budget = std::size_t{32} << 20U;
constexpr std::size_t truncated_size = 500;

constexpr std::array text_columns{
    std::pair{"id", &Result::id},           std::pair{"copy", &Result::copy},
    std::pair{"message", &Result::message}, std::pair{"output", &Result::output},
    std::pair{"repeat", &Result::repeat},   std::pair{"file", &Result::file},
    std::pair{"stacks", &Result::stacks},   std::pair{"properties", &Result::properties},
    std::pair{"files", &Result::files},     std::pair{"log", &Result::log}};

// Returns `text` as a JSON string. `<` is escaped, so the text cannot close its script element.
std::string json_string(std::string_view text) {
  std::string out = "\"";
  for (const char c : text) {
    const auto byte = static_cast<unsigned char>(c);
    if (byte < ' ' || c == '"' || c == '\\' || c == '<') {
      out += sformat("\\u{:04x}", byte);
    } else {
      out += c;
    }
  }
  return out += '"';
}

template <typename Items, typename Format>
std::string list_of(const Items& items, const Format& format) {
  std::string out = "[";
  for (const auto& item : items) (out += out.size() > 1 ? "," : "") += format(item);
  return out += ']';
}

std::uint64_t milliseconds(double seconds) {
  return seconds > 0 && seconds < 1e9 ? static_cast<std::uint64_t>(std::llround(seconds * 1000))
                                      : 0;
}

std::string json_strings(const Strings& texts) {
  return list_of(texts, json_string);
}

std::string describe(const Difference& difference) {
  return sformat(R"({{"fact":{},"failing":{},"passing":{},"separates":{}}})",
                 json_string(difference.fact), json_string(some_of(difference.failing)),
                 json_string(some_of(difference.passing)), difference.separates);
}

// Returns the members of a run that describe its machine.
std::string describe_machine(const RunResults& run) {
  const auto device = [](const RunDevice& one) {
    return json_strings({one.label, one.name, one.architecture, one.driver});
  };
  Strings libraries;
  if (run.libraries) {
    for (const auto& library : *run.libraries) libraries.push_back(library.second);
  }
  return sformat(R"("kernel":{},"glibc":{},"libc":{},"cpu":{},"libraries":{},"devices":{})",
                 json_string(run.kernel), json_string(run.glibc), json_string(run.libc),
                 json_strings({run.cpu_model, run.cpu_level}), json_strings(libraries),
                 list_of(run.devices, device));
}

class PageWriter {
 public:
  PageWriter(const Results& all, ReportFile& file)
      : all_(all), file_(file), places_(all.texts.size()) {}

  void write(const std::vector<Comparison>& comparisons) {
    file_.write(sformat(R"({{"exitCode":{},"hasBaseline":{},"problems":{},"runs":[)",
                        all_.exit_code, all_.has_baseline, list_of(all_.problems, json_string)));
    for (const RunResults& run : all_.runs) write_run(run, &run == all_.runs.data());
    file_.write(sformat(R"(],"parts":{},"speedVerdict":{},"figures":[)",
                        json_strings(describe_parts(all_)), json_string(all_.speed_verdict)));
    write_figures();
    const auto comparison = [&](const Comparison& one) { return describe_comparison(one); };
    const auto vanished = [&](const VanishedTest& test) {
      return json_strings({all_.texts[test.id], some_of(test.hosts)});
    };
    file_.write(sformat(R"(],"comparisons":{},"vanished":{})", list_of(comparisons, comparison),
                        list_of(all_.vanished, vanished)));
    // Kept files are named from the caller's folder, and links must lead there from the page's.
    file_.write(sformat(R"(,"pageFolder":{},"toCallersFolder":{},"texts":[)",
                        json_string(printable(shown_path(file_.folder()))),
                        json_string(printable(relative_path(real_path("."), file_.folder())))));
    for (std::size_t place = 0; place < used_.size(); ++place)
      write_text(all_.texts[used_[place]], place == 0);
    file_.write("]}");
  }

 private:
  std::uint64_t place_of(Texts::Id id) {
    if (id != 0 && places_[id] == 0) {
      places_[id] = used_.size();
      used_.push_back(id);
    }
    return places_[id];
  }

  std::string describe_comparison(const Comparison& comparison) {
    const auto place = [&](Texts::Id id) { return std::to_string(place_of(id)); };
    return sformat(R"({{"tests":{},"failsOn":{},"passesOn":{},"pattern":{},"differences":{}}})",
                   list_of(comparison.tests, place), json_string(some_of(comparison.fails_on)),
                   json_string(some_of(comparison.passes_on)), json_string(comparison.pattern),
                   list_of(comparison.differences, describe));
  }

  void write_figures() {
    const char* separator = "";
    for (std::size_t place = 0; place < all_.runs.size(); ++place) {
      for (const RunFigure& figure : all_.runs[place].figures) {
        const auto& before = figure.before;
        file_.write(sformat(
            "{}[{},{},{},{},{},{},{},{},[{:.4g},{:.4g}{}]]", std::exchange(separator, ","), place,
            figure.result, place_of(figure.name), place_of(figure.unit), place_of(figure.hardware),
            static_cast<int>(figure.better), static_cast<int>(figure.change),
            json_string(figure.describe(all_.texts)), figure.now.value, figure.now.deviation,
            before ? sformat(",{:.4g},{:.4g}", before->value, before->deviation) : ""));
      }
    }
  }

  void write_text(std::string_view text, bool is_first) {
    written_ += text.size() > truncated_size ? text.size() : 0;
    const bool is_cut =
        written_ > output_budget && text.size() > 4 * truncated_size && !is_packed_list(text);
    file_.write(is_first ? "" : ",");
    file_.write(is_cut ? json_string("[the start is left out; see the JSON report]\n" +
                                     printable(text.substr(text.size() - truncated_size)))
                       : json_string(text));
  }

  // A column of only zeros is left out.
  void write_column(const RunResults& run, const char* name,
                    const std::function<std::uint64_t(const Result&)>& field) {
    bool any = false;
    const std::string column = list_of(run.results, [&](const Result& result) {
      const std::uint64_t value = field(result);
      any |= value != 0;
      return std::to_string(value);
    });
    if (any) file_.write(sformat(R"(,"{}":{})", name, column));
  }

  void write_run(const RunResults& run, bool is_first) {
    file_.write(sformat(
        R"({}{{"label":{},"bundle":{},"started":{},"stopped":{},"length":{},"warnings":{},"kept":{},"count":{},{})",
        is_first ? "" : ",", json_string(run.label), json_string(run.bundle),
        json_string(run.started), json_string(run.why_incomplete), milliseconds(run.seconds),
        json_strings(run.warnings),
        json_string(run.kept.folder.empty() ? "" : printable(describe_kept(run.kept))),
        run.results.size(), describe_machine(run)));
    for (const auto& column : text_columns) {
      write_column(run, column.first,
                   [&](auto& result) { return place_of(result.*column.second); });
    }
    write_column(run, "outcome",
                 [](auto& result) { return static_cast<unsigned>(result.outcome); });
    write_column(run, "line", &Result::line);
    write_column(run, "flaky", &Result::flaky);
    write_column(run, "change", [](auto& result) {
      return static_cast<unsigned>(result.change == Change::slower_figure ? Change::slower
                                                                          : result.change);
    });
    write_column(run, "worker", &Result::worker);
    write_column(run, "start", [](auto& result) { return milliseconds(result.start); });
    write_column(run, "time", [](auto& result) { return milliseconds(result.seconds); });
    write_column(run, "timeBefore", [](auto& result) {
      return result.change == Change::slower ? milliseconds(result.seconds_before) : 0;
    });
    write_column(run, "device", [](auto& result) {
      return result.devices.size() == 1 ? result.devices[0] + 1 : 0;
    });
    file_.write("}");
  }

  const Results& all_;
  ReportFile& file_;
  std::vector<std::size_t> places_;  // The position in used_ of each text, by id.
  std::vector<Texts::Id> used_{0};
  std::size_t written_ = 0;
};

Result result_of(const CaseFinished& test, const Record& record, Texts& texts) {
  const Attempt* attempt = attempt_to_show(test);
  const CaseResult& shown = result_to_show(test);
  const std::string id = printable(test.id());
  Result result{.id = texts.add(id),
                .copy = texts.add(printable(test.copy)),
                .message = texts.add(printable(shown.message)),
                .output = texts.add(printable(shown.output)),
                .repeat = texts.add(repeat_pattern(printable(record.repeat_command(test)), id)),
                .file = texts.add(printable(test.result.details.file)),
                .stacks = texts.add(printable(shown.details.stacks)),
                .properties = texts.add(pack_properties(shown.details.properties)),
                .files = texts.add(pack_paths(files_of(test))),
                .log = texts.add(printable(record.log_of(attempt))),
                .line = test.result.details.line,
                .seconds = static_cast<float>(test.result.seconds),
                .outcome = test.result.outcome,
                .flaky = test.flaky,
                .devices = devices_of(test)};
  if (attempt != nullptr) {
    result.start = static_cast<float>(attempt->origin.start);
    result.worker = static_cast<std::uint32_t>(attempt->origin.worker);
  }
  return result;
}

// Adds the figures of `test`, whose result is the last of `run`.
void add_figures(const CaseFinished& test, const Record& record, RunResults& run, Texts& texts) {
  const Attempt* attempt = attempt_to_show(test);
  const bool opened_gpu = attempt != nullptr && attempt->origin.opened_gpu;
  for (const TestFigure& figure : figures_of(test, record)) {
    run.figures.push_back(
        {.result = static_cast<std::uint32_t>(run.results.size() - 1),
         .name = texts.add(printable(figure.name)),
         .unit = texts.add(printable(figure.unit)),
         .hardware = texts.add(describe_hardware(run, figure.devices, opened_gpu)),
         .better = figure.better,
         .now = figure.statistics});
  }
}

}  // namespace

void write_page(const Results& all, const std::vector<Comparison>& comparisons, ReportFile& file) {
  file.write(page_before_data);
  PageWriter(all, file).write(comparisons);
  file.write(page_after_data);
}

void write_html(const Record& record, ReportFile& file) {
  const RunFacts& facts = record.facts;
  Results all{.exit_code = record.end.exit_code()};
  RunResults& run = all.runs.emplace_back();
  run.label = run.host = printable(facts.host.name);
  if (facts.shard.count > 1) run.label += sformat(" {}/{}", facts.shard.index, facts.shard.count);
  run.bundle = printable(facts.project + " " + facts.version);
  run.part = printable(facts.part);
  run.kernel = printable(facts.host.kernel);
  run.glibc = facts.host.glibc_version;
  run.libc = printable(libc_that_ran(facts.libc));
  run.cpu_model = printable(facts.host_facts.cpu_model);
  run.cpu_level = facts.host_facts.cpu_level;
  run.libraries = describe_libraries(facts.host_facts.libraries);
  run.kept = record.end.kept;
  run.started = record.started + "Z";
  run.seconds = record.end.seconds;
  if (!record.end.stopped_by.empty()) run.why_incomplete = "stopped by " + record.end.stopped_by;
  for (const auto& warning : record.warnings) run.warnings.push_back(printable(warning));
  if (!record.gpu.suites_without.empty())
    run.warnings.push_back(printable("no GPU was used for " + some_of(record.gpu.suites_without)));
  if (const Strings suites = record.never_opened_gpu(); !suites.empty())
    run.warnings.push_back(printable(describe_unused_gpus(suites)));
  for (const Device& device : record.gpu.gpus.devices) {
    run.devices.push_back({printable(device.label()), printable(device.name),
                           device.abilities.architecture,
                           printable(record.gpu.gpus.find(device.platform)->driver)});
  }
  for (const auto& [id, suite] : record.suites) {
    for (const CaseFinished& test : suite.cases) {
      run.results.push_back(result_of(test, record, all.texts));
      add_figures(test, record, run, all.texts);
    }
  }
  write_page(all, compare_machines(all), file);
}

}  // namespace kpack
