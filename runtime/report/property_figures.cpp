// Reads a figure from a test's property. A wrong direction would fail a test that got faster and
// pass a test that got slower, so a unit that can be read in two ways gives no direction.
#include <algorithm>
#include <array>
#include <cctype>
#include <cmath>
#include <cstdlib>
#include <span>

#include "base/text.hpp"
#include "report/figures.hpp"

namespace kpack {
namespace {

using Better = Figure::Better;

struct Unit {
  std::string name;
  double scale = 1;  // What a number in the written unit is multiplied by.
  Better better = Better::unknown;
};

struct Spellings {
  double scale;
  std::string_view words;  // With a space before and after each.
};

// "min" is left out, since time_min is more often a minimum. µ has two code points.
constexpr std::array<Spellings, 4> times{{{1e-9, " ns nsec nanos nanoseconds "},
                                          {1e-6, " us \u00b5s \u03bcs usec micros microseconds "},
                                          {1e-3, " ms msec millis milliseconds "},
                                          {1, " s sec secs second seconds "}}};

// A test may choose the prefix by the size of the number, so all of these become bytes.
constexpr std::array<Spellings, 9> sizes{{{1, " B "},
                                          {1e3, " kB KB "},
                                          {1e6, " MB "},
                                          {1e9, " GB "},
                                          {1e12, " TB "},
                                          {0x1p10, " KiB "},
                                          {0x1p20, " MiB "},
                                          {0x1p30, " GiB "},
                                          {0x1p40, " TiB "}}};

constexpr std::array<Spellings, 4> operations{{{1e6, " mflops mflop/s mflops/s "},
                                               {1e9, " gflops gflop/s gflops/s "},
                                               {1e12, " tflops tflop/s tflops/s "},
                                               {1e15, " pflops pflop/s pflops/s "}}};

// Rates that are one word. "flops" alone is left out, since it is as often a count of operations.
constexpr std::string_view rates =
    " mflops gflops tflops pflops fps qps iops kbps mbps gbps tbps gibps mibps ";

// The words of a name that are a size, which a lower-case name cannot tell from bits.
constexpr std::string_view size_words = " b kb mb gb tb kib mib gib tib bytes ";

bool is_among(std::string_view word, std::string_view words) {
  return contains(words, " " + std::string(word) + " ");
}

template <typename Table>
std::optional<double> scale_of(std::string_view word, const Table& table) {
  for (const Spellings& row : table) {
    if (is_among(word, row.words)) return row.scale;
  }
  return std::nullopt;
}

bool is_letter(char c) {
  return std::isalpha(static_cast<unsigned char>(c)) != 0;
}

// The unit of `what` for each `each`, as in GB/s or ms/token. `each` may be empty.
std::optional<Unit> known_unit(const std::string& what, const std::string& each) {
  const auto time = scale_of(what, times);
  const auto bytes = scale_of(what, sizes);
  const auto time_of_each = scale_of(each, times);
  if (time && time_of_each) return std::nullopt;
  if (time) return Unit{each.empty() ? "s" : "s/" + each, *time, Better::lower};
  if (time_of_each)
    return Unit{(bytes ? "B" : what) + "/s", bytes.value_or(1) / *time_of_each, Better::higher};
  if (!each.empty()) return std::nullopt;
  if (bytes) return Unit{"B", *bytes};
  if (is_among(lower_case(what), rates)) return Unit{what, 1, Better::higher};
  return what == "%" ? std::optional(Unit{what}) : std::nullopt;
}

// Reads the `text` after a number. An unknown unit must be one word after a space, so that a
// commit such as 3fa9c1d or a version such as 1.2.3 is no figure.
std::optional<Unit> unit_of_value(std::string_view text) {
  const std::string word(trim(text));
  const Strings parts = split(word, "/");
  if (contains(word, " ") || parts.size() > 2) return std::nullopt;
  if (const auto scale = scale_of(lower_case(word), operations))
    return Unit{"FLOP/s", *scale, Better::higher};
  if (auto unit = known_unit(parts.front(), parts.size() == 2 ? parts.back() : "")) return unit;
  if (text.starts_with(' ') && is_letter(word.front())) return Unit{word};
  return std::nullopt;
}

// "copyTime (ms)" gives copy, time and ms. A slash becomes the word "per".
Strings words_of_name(std::string_view name) {
  std::string spaced;
  for (std::size_t i = 0; i < name.size(); ++i) {
    const auto is_lower = [&](std::size_t at) { return name[at] >= 'a' && name[at] <= 'z'; };
    // Two lower-case letters must come first, so that GiB stays one word.
    if (i > 1 && is_letter(name[i]) && !is_lower(i) && is_lower(i - 1) && is_lower(i - 2))
      spaced += ' ';
    if (name[i] == '/') {
      spaced += " per ";
    } else {
      spaced += contains("_-.:()[]", name.substr(i, 1)) ? ' ' : name[i];
    }
  }
  return words(lower_case(spaced));
}

// In tokens_s and img_sec, the last word means "a second". So only these words make it a time.
bool speaks_of_time(std::span<const std::string> name) {
  return std::ranges::any_of(name, [](const std::string& word) {
    return is_among(word, " time runtime walltime duration elapsed latency wall ");
  });
}

// Reads a name whose word at `per` is the first "per", and has words on both sides.
Unit unit_of_ratio(const Strings& name, std::size_t per) {
  const std::string& what = name[per - 1];
  for (std::size_t at = per; at + 1 < name.size(); ++at) {
    if (name[at] == "per" && scale_of(name[at + 1], times))
      return known_unit(what, name[at + 1]).value_or(Unit{});
  }
  if (!scale_of(name.back(), times)) return known_unit(what, name[per + 1]).value_or(Unit{});
  // time_per_step_ms is a time, and tokens_per_gpu_second is not.
  if (!speaks_of_time(std::span(name).first(per))) return {};
  return known_unit(name.back(), "").value_or(Unit{});
}

Unit unit_of_name(std::string_view text) {
  const Strings name = words_of_name(text);
  const auto from_end = [&](std::size_t back) {
    return back < name.size() ? name[name.size() - 1 - back] : "";
  };
  const std::string last = from_end(0);
  const auto per = static_cast<std::size_t>(std::ranges::find(name, "per") - name.begin());
  if (per > 0 && per + 1 < name.size()) return unit_of_ratio(name, per);
  const bool is_second = is_among(last, " s sec second ");
  if (is_second && is_among(from_end(1), size_words))
    return known_unit(from_end(1), last).value_or(Unit{});
  if (is_second && !speaks_of_time(name)) return {};
  return known_unit(last, "").value_or(Unit{});
}

}  // namespace

std::optional<Figure> figure_from(const Property& property) {
  constexpr std::size_t longest_value = 100;
  if (trim(property.value).size() > longest_value) return std::nullopt;
  const std::string text(trim(property.value));
  // strtod() would also take "nan", "inf" and hexadecimal numbers.
  const std::string digits = text.substr(0, text.find_first_not_of("0123456789+-.eE"));
  char* end = nullptr;
  const double number = std::strtod(digits.c_str(), &end);
  const auto length = static_cast<std::size_t>(end - digits.c_str());
  if (length == 0) return std::nullopt;
  const std::optional<Unit> unit =
      length == text.size() ? unit_of_name(property.name) : unit_of_value(text.substr(length));
  if (!unit || !std::isfinite(number * unit->scale)) return std::nullopt;
  return Figure{.name = property.name,
                .unit = unit->name,
                .value = number * unit->scale,
                .better = unit->better};
}

}  // namespace kpack
