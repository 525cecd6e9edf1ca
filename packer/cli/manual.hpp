// The man page and the shells' completions. They come from the command line's own definition, and
// so cannot differ from --help.
#pragma once

#include <CLI/CLI.hpp>
#include <string>

namespace kpack {

std::string man_page(const CLI::App& app);
std::string bash_completion(const CLI::App& app);
std::string zsh_completion(const CLI::App& app);

}  // namespace kpack
