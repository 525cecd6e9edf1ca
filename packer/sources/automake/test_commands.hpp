// Turns the recipe of an Automake test into a command, and chooses the adapter that judges it.
#pragma once

#include <optional>
#include <string>

#include "model/test_spec.hpp"
#include "sources/automake/makefile.hpp"

namespace kpack {

// Returns the test that `recipe` runs, with no id and no ordering. With `keeps_log`, the test's
// output is also written to its log, for a later test to read.
TestSpec test_for(const TestRecipe& recipe, const Makefile& makefile, bool keeps_log);

// Returns the words of the shell text `text`, or nullopt if a shell would do more with the text
// than take away its quotes.
std::optional<Strings> literal_words(const std::string& text);

}  // namespace kpack
