#pragma once

#include <functional>
#include <map>
#include <string>
#include <string_view>

#include "frameworks/excerpt.hpp"

namespace kpack {

struct XmlElement {
  std::string name;
  std::map<std::string, std::string, std::less<>> attributes;
  std::string text;  // At its end: the excerpt of the text just before its end tag, trimmed.

  // "" for an attribute that it lacks.
  [[nodiscard]] std::string operator[](std::string_view attribute) const;
};

// Reads XML that is still being written, and may never be finished, in bounded memory. pugixml
// needs a whole document, so this cuts out each tag and each text for it.
class XmlStream {
 public:
  using Handler = std::function<void(const XmlElement&)>;
  XmlStream(Handler on_start, Handler on_end);

  void read(std::string_view bytes);

 private:
  void read_tag();

  Handler on_start_;
  Handler on_end_;
  std::string tag_;  // So far. It is empty between tags.
  bool quoted_ = false;
  Excerpt text_;
  std::vector<XmlElement> open_;
};

}  // namespace kpack
