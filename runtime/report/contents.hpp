// Describes a bundle's contents to the user: after packing, for `kpack inspect`, and for --info.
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

// Prints the name, size and id of `bundle`, and then its contents in full.
void print_bundle(const Bundle& bundle);

// Verify or extract `bundle`, and print the outcome. kpack and the launcher both call these.
void verify_and_report(const Bundle& bundle);
void extract_and_report(const Bundle& bundle, const std::string& folder);

}  // namespace kpack
