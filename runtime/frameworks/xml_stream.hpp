// Reads the XML report of Catch2 or doctest while the test program is still writing it.
//
// Expat does the parsing, but these reports are often not well-formed, and Expat stops at the first
// error. To stop would lose every later verdict. Three things go wrong in practice:
//
// - Names and output contain bytes that XML forbids, such as a form feed or an encoded surrogate,
//   or that it rewrites, such as a newline in an attribute. So each such byte is given to Expat as
//   a harmless character, and changed back afterwards.
// - A forked child that crashes closes every open element, and its parent then closes them again.
//   So an end tag that matches nothing is still reported.
// - A write is torn. So after any other error, reading resumes at the next tag. The writers escape
//   every `<` in names and text, so a test's output cannot pass for a tag.
//
// Each read() parses what is pending as a final piece, with a new parser. A parser that was kept
// could defer an unfinished tag until much more input came, and so hold back a verdict.
#pragma once

#include <functional>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "frameworks/excerpt.hpp"

namespace kpack {

struct XmlElement {
  std::string name;
  std::map<std::string, std::string, std::less<>> attributes;
  std::string text;  // Set at the end tag: an excerpt of the text just before that tag, trimmed.

  // Returns "" for an attribute that the element lacks.
  [[nodiscard]] std::string operator[](std::string_view attribute) const;
};

class XmlStream {
 public:
  using Handler = std::function<void(const XmlElement&)>;
  XmlStream(Handler on_start, Handler on_end);

  // Calls the handlers for every tag that `bytes` complete. Memory stays bounded for any input.
  void read(std::string_view bytes);

 private:
  std::size_t parse(std::string_view xml);
  void start_element(const char* name, const char** attributes);
  void end_element(std::string_view name);

  Handler on_start_;
  Handler on_end_;
  std::string pending_;  // An unfinished tag, disguised for Expat.
  Excerpt text_;
  std::vector<XmlElement> open_;
};

}  // namespace kpack
