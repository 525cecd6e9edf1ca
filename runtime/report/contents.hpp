// What a bundle holds, for people: after packing, for `kpack inspect`, and for --info.
#pragma once

#include <string>
#include <vector>

#include "bundle/bundle.hpp"

namespace kpack {

enum class Detail {
  summary,  // A line for each topic.
  full,     // A line for each suite and library.
};

void print_topic(std::string_view topic, const Strings& lines);
void print_contents(const Manifest& manifest, const std::vector<Entry>& entries, Detail detail);

// The file's name, identity and size, and then its contents in full.
void print_bundle(const Bundle& bundle);

// These do the work too, since a bundle and kpack offer them alike.
void verify_and_report(const Bundle& bundle);
void extract_and_report(const Bundle& bundle, const std::string& folder);

}  // namespace kpack
