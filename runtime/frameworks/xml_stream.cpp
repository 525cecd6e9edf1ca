#include "frameworks/xml_stream.hpp"

#include <pugixml.hpp>
#include <utility>

#include "base/text.hpp"

namespace kpack {
namespace {

constexpr std::size_t longest_tag = std::size_t{1024} * 1024;
constexpr std::size_t deepest_nesting = 10'000;

// Line ends in names are kept as they are.
pugi::xml_node parse(std::string& xml, pugi::xml_document& document) {
  document.load_buffer_inplace(xml.data(), xml.size(), pugi::parse_escapes, pugi::encoding_utf8);
  return document.first_child();
}

std::string unescaped(std::string_view text) {
  if (!contains(text, "&")) return std::string(text);
  std::string xml = std::string("<a>").append(text).append("</a>");
  pugi::xml_document document;
  return parse(xml, document).text().get();
}

}  // namespace

std::string XmlElement::operator[](std::string_view attribute) const {
  const auto found = attributes.find(attribute);
  return found != attributes.end() ? found->second : "";
}

XmlStream::XmlStream(Handler on_start, Handler on_end)
    : on_start_(std::move(on_start)), on_end_(std::move(on_end)) {}

// These writers escape every `<`, but leave a `>` as it is.
void XmlStream::read(std::string_view bytes) {
  while (!bytes.empty()) {
    if (tag_.empty()) {
      const std::string_view text = bytes.substr(0, bytes.find('<'));
      text_.add(text);
      bytes.remove_prefix(text.size());
      if (bytes.empty()) return;
    }
    const char c = bytes.front();
    bytes.remove_prefix(1);
    if (tag_.size() < longest_tag) tag_ += c;
    if (c == '"') quoted_ = !quoted_;
    if (c != '>' || quoted_) continue;
    read_tag();
    tag_.clear();
    text_ = {};
  }
}

void XmlStream::read_tag() {
  if (tag_[1] == '?' || tag_[1] == '!') return;
  if (tag_[1] == '/') {
    if (open_.empty()) open_.push_back({tag_.substr(2, tag_.size() - 3)});
    open_.back().text = unescaped(trim(text_.text()));
  } else {
    const bool is_empty = tag_.ends_with("/>");
    if (!is_empty) tag_.insert(tag_.size() - 1, 1, '/');
    pugi::xml_document document;
    const pugi::xml_node node = parse(tag_, document);
    if (open_.size() == deepest_nesting) open_.pop_back();
    XmlElement& element = open_.emplace_back(XmlElement{node.name()});
    for (const auto& attribute : node.attributes()) {
      element.attributes.emplace(attribute.name(), attribute.value());
    }
    on_start_(element);
    if (!is_empty) return;
  }
  on_end_(open_.back());
  open_.pop_back();
}

}  // namespace kpack
