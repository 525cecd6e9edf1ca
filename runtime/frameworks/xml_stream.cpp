#include "frameworks/xml_stream.hpp"

#include <expat.h>

#include <algorithm>
#include <memory>
#include <utility>

#include "base/text.hpp"

namespace kpack {
namespace {

constexpr std::size_t longest_tag = std::size_t{4} * 1024 * 1024;
constexpr std::size_t deepest_nesting = 10'000;
// Encloses each piece, which may contain several elements. No disguised input has this name, "é".
constexpr std::string_view outer_tag = "<\xC3\xA9>";
constexpr unsigned first_lead_byte = 0xC4;  // Of U+0100 in UTF-8.

// Spells each troublesome byte B as the character U+0100 + B. A "]" is troublesome because Catch2
// does not escape "]]>" at the start of a text.
std::string disguise(std::string_view bytes) {
  std::string xml;
  for (const char c : bytes) {
    const unsigned byte = static_cast<unsigned char>(c);
    if (byte >= 0x20 && byte < 0x7F && c != ']') {
      xml += c;
    } else {
      xml += static_cast<char>(first_lead_byte + (byte >> 6U));
      xml += static_cast<char>(0x80U | (byte & 0x3FU));
    }
  }
  return xml;
}

std::string undisguise(std::string_view xml) {
  std::string bytes;
  for (std::size_t at = 0; at < xml.size(); ++at) {
    unsigned byte = static_cast<unsigned char>(xml[at]);
    if (byte >= first_lead_byte && ++at < xml.size()) {
      byte = (byte - first_lead_byte) << 6U | (static_cast<unsigned char>(xml[at]) & 0x3FU);
    }
    bytes += static_cast<char>(byte);
  }
  return bytes;
}

}  // namespace

std::string XmlElement::operator[](std::string_view attribute) const {
  const auto found = attributes.find(attribute);
  return found != attributes.end() ? found->second : "";
}

XmlStream::XmlStream(Handler on_start, Handler on_end)
    : on_start_(std::move(on_start)), on_end_(std::move(on_end)) {}

void XmlStream::read(std::string_view bytes) {
  pending_ += disguise(bytes);
  while (const std::size_t used = parse(pending_)) pending_.erase(0, used);
  if (pending_.size() > longest_tag) pending_.clear();  // The rest of that tag will read as text.
}

// Parses `xml` up to its first error, and returns how many bytes are done with.
std::size_t XmlStream::parse(std::string_view xml) {
  if (xml.empty()) return 0;
  const std::unique_ptr<XML_ParserStruct, void (*)(XML_Parser)> owner(XML_ParserCreate("UTF-8"),
                                                                      XML_ParserFree);
  XML_Parser parser = owner.get();
  XML_SetHashSalt(parser, 1);  // Expat would ask for random bytes, which a bare host may not give.
  XML_Parse(parser, outer_tag.data(), static_cast<int>(outer_tag.size()), XML_FALSE);
  XML_SetUserData(parser, this);
  XML_SetElementHandler(
      parser,
      [](void* self, const char* name, const char** attributes) {
        static_cast<XmlStream*>(self)->start_element(name, attributes);
      },
      [](void* self, const char* name) { static_cast<XmlStream*>(self)->end_element(name); });
  XML_SetCharacterDataHandler(parser, [](void* self, const char* text, int size) {
    static_cast<XmlStream*>(self)->text_.add(undisguise({text, static_cast<std::size_t>(size)}));
  });
  // This always ends in an error, since the outer element is never closed.
  XML_Parse(parser, xml.data(), static_cast<int>(xml.size()), XML_TRUE);

  const XML_Error error = XML_GetErrorCode(parser);
  const std::size_t at = std::min(
      static_cast<std::size_t>(XML_GetCurrentByteIndex(parser)) - outer_tag.size(), xml.size());
  if (error == XML_ERROR_NO_ELEMENTS || error == XML_ERROR_UNCLOSED_TOKEN) return at;
  if (error != XML_ERROR_TAG_MISMATCH) {
    return std::min(xml.find('<', std::max<std::size_t>(at, 1)), xml.size());
  }
  // The element began in an earlier piece, or is being closed twice. Expat points at its name.
  const std::size_t end = xml.find('>', at);
  end_element(xml.substr(at, end - at));
  return end + 1;
}

void XmlStream::start_element(const char* name, const char** attributes) {
  if (open_.size() == deepest_nesting) open_.pop_back();
  XmlElement& element = open_.emplace_back(XmlElement{name});
  for (; *attributes != nullptr; attributes += 2) {
    element.attributes.emplace(attributes[0], undisguise(attributes[1]));
  }
  text_ = {};
  on_start_(element);
}

void XmlStream::end_element(std::string_view name) {
  if (open_.empty() || open_.back().name != name) open_.push_back({std::string(name)});
  open_.back().text = trim(std::exchange(text_, {}).text());
  on_end_(open_.back());
  open_.pop_back();
}

}  // namespace kpack
