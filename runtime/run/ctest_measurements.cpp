#include "run/ctest_measurements.hpp"

#include <algorithm>
#include <array>
#include <pugixml.hpp>
#include <utility>

#include "base/format.hpp"
#include "base/text.hpp"

namespace kpack {
namespace {

constexpr std::array<std::string_view, 6> end_tags{"</CTestMeasurement>", "</CTestMeasurementFile>",
                                                   "</DartMeasurement>",  "</DartMeasurementFile>",
                                                   "</CTestDetails>",     "</CTestLabel>"};
constexpr std::size_t longest_end_tag = end_tags[1].size();

// `element` runs up to its end tag, and `tag` is that tag's name. As in ctest, a measurement is
// XML, while details and labels are plain text.
std::optional<Measurement> parse(std::string_view element, std::string_view tag) {
  const std::size_t start_end = element.find('>');
  if (start_end == std::string_view::npos ||
      element.substr(1, element.find_first_of(" \t\r\n>") - 1) != tag)
    return std::nullopt;
  std::string value(element.substr(start_end + 1));
  if (tag == "CTestDetails") return Measurement{{"Details", value}};
  if (tag == "CTestLabel") return Measurement{{"Label", value}};

  // After an error, as for a bare "<" in the value, the document still has the attributes.
  pugi::xml_document document;
  const bool is_xml = document.load_string(sformat("{}</{}>", element, tag).c_str());
  if (is_xml) value = document.first_child().text().get();
  const bool is_file = tag.ends_with("File");
  return Measurement{{document.first_child().attribute("name").as_string("Measurement"),
                      is_file ? std::string(trim(value)) : value},
                     is_file};
}

}  // namespace

void MeasurementReader::read(std::string_view output,
                             const std::function<void(std::size_t, Measurement)>& take) {
  const std::size_t earlier = pending_.size();
  const std::string_view text = pending_ += output;
  for (auto at = text.find('<', searched_); at != std::string_view::npos;
       at = text.find('<', at + 1)) {
    const std::string_view rest = text.substr(at);
    if (rest.starts_with("<CTest") || rest.starts_with("<Dart")) {
      opening_ = at;
      is_too_long_ = false;
    }
    const auto* end_tag =
        std::ranges::find_if(end_tags, [&](auto each) { return rest.starts_with(each); });
    if (end_tag == end_tags.end()) continue;
    searched_ = at + end_tag->size();
    has_dropped_ |= std::exchange(is_too_long_, false);
    const auto start = std::exchange(opening_, std::nullopt);
    if (!start) continue;
    auto found = parse(text.substr(*start, at - *start), end_tag->substr(2, end_tag->size() - 3));
    if (found) take(searched_ - earlier, std::move(*found));
  }
  // The end of the text is searched again, since the piece may have ended within a tag's name.
  searched_ = std::max(searched_, text.size() - std::min(text.size(), longest_end_tag));
  if (opening_ && text.size() - *opening_ > longest_tag) {
    opening_.reset();
    is_too_long_ = true;
  }
  const std::size_t done = std::min(opening_.value_or(searched_), searched_);
  pending_.erase(0, done);
  searched_ -= done;
  if (opening_) *opening_ -= done;
}

}  // namespace kpack
