#include "report/results.hpp"

#include <cmath>
#include <limits>

#include "base/format.hpp"
#include "base/path.hpp"
#include "report/record.hpp"

namespace kpack {
namespace {

constexpr std::string_view end_of_item = "\x02";

Strings unpack_list(std::string_view packed) {
  Strings items = split(packed, end_of_item);
  items.pop_back();
  return items;
}

}  // namespace

Texts::Id Texts::add(std::string_view text) {
  if (text.empty() && !texts_.empty()) return 0;
  if (const auto known = ids_.find(text); known != ids_.end()) return known->second;
  return ids_[texts_.emplace_back(text)] = static_cast<Id>(ids_.size());
}

double RunFigure::slowdown() const {
  if (!before || !has_direction()) return 0;
  const bool is_time = better == Figure::Better::lower;
  const double more = is_time ? now.value : before->value;
  const double less = is_time ? before->value : now.value;
  if (less > 0) return more / less - 1;
  return more > less ? std::numeric_limits<double>::infinity() : 0;
}

std::string RunFigure::describe(const Texts& texts) const {
  std::string text = describe_statistics(now, texts[unit]);
  if (!before) return text;
  text += ", from " + describe_statistics(*before, texts[unit]);
  if (!has_direction()) return text;
  const double percent = 100 * slowdown();
  if (!std::isfinite(percent)) return text + ": slower";
  if (std::abs(percent) < 0.05) return text + ": no change";
  return sformat("{}: {:.1f}% {}", text, std::abs(percent), percent < 0 ? "faster" : "slower");
}

// Hardware that the report does not name is like only itself, on the same host.
std::string describe_hardware(const RunResults& run, const std::vector<std::size_t>& devices,
                              bool opened_gpu) {
  std::map<std::string, std::size_t> counts;
  for (std::size_t place = 0; place < run.devices.size(); ++place) {
    const RunDevice& device = run.devices[place];
    // A test that was lent no device, and opened a GPU all the same, could have used any of them.
    if (devices.empty() ? !opened_gpu : !contains(devices, place)) continue;
    const std::string name = device.name.empty() ? "a GPU of " + run.host : device.name;
    ++counts[device.architecture.empty() ? name : sformat("{} ({})", name, device.architecture)];
  }
  Strings parts;
  for (const auto& [name, count] : counts)
    parts.push_back(count == 1 ? name : sformat("{} × {}", count, name));
  if (opened_gpu && parts.empty()) parts.push_back("the GPUs of " + run.host);
  if (!opened_gpu)
    parts.push_back(run.cpu_model.empty() ? "the CPU of " + run.host : run.cpu_model);
  return join(parts, " + ");
}

Strings describe_parts(const Results& all) {
  Strings sentences;
  for (const RunResults& run : all.runs) {
    if (run.part.empty() || contains(sentences, describe_part(run.part))) continue;
    sentences.push_back(describe_part(run.part));
  }
  return sentences;
}

std::string repeat_pattern(std::string command, const std::string& id) {
  const std::string word = shell_quote(id);
  const auto at = command.find(" " + word);
  return at == std::string::npos ? command : command.replace(at + 1, word.size(), id_mark);
}

std::string pack_properties(const std::vector<Property>& properties) {
  std::string packed;
  for (const auto& [name, value] : properties)
    packed += sformat("{1}{0}{2}{0}", end_of_item, printable(name), printable(value));
  return packed;
}

std::string pack_paths(const Strings& paths) {
  std::string packed;
  for (const auto& path : paths) (packed += printable(shown_path(path))) += end_of_item;
  return packed;
}

std::vector<Property> unpack_properties(std::string_view packed) {
  const Strings items = unpack_list(packed);
  std::vector<Property> properties;
  for (std::size_t at = 0; at + 1 < items.size(); at += 2)
    properties.push_back({items[at], items[at + 1]});
  return properties;
}

Strings unpack_paths(std::string_view packed) {
  return unpack_list(packed);
}

bool is_packed_list(std::string_view text) {
  return text.ends_with(end_of_item);
}

std::string libc_that_ran(const Strings& sentences) {
  Strings names;
  for (const auto& sentence : sentences)
    names.push_back(sentence.substr(0, sentence.find_first_of(",;")));
  return join(names, " and ");
}

std::map<std::string, std::string> describe_libraries(const std::vector<TakenLibrary>& libraries) {
  constexpr std::size_t digits_shown = 8;
  std::map<std::string, std::string> described;
  for (const TakenLibrary& library : libraries) {
    if (library.path.empty()) continue;
    std::string text = name_of(library.path);
    if (!contains(text, library.version)) text += " " + library.version;
    if (!library.build_id.empty())
      text += sformat(" (build {})", library.build_id.substr(0, digits_shown));
    described[printable(library.name)] = printable(text);
  }
  return described;
}

}  // namespace kpack
