// kpack's commands. Each throws on failure.
#pragma once

#include <string>

#include "bundle/bundle.hpp"
#include "options/options.hpp"

namespace kpack {

// Gives the exit code.
int run_command_line(int argc, const char* const* argv);

void bundle_command(const Options& flags);
void init_command(const Options& flags);
void validate_command(const Options& flags);
void migrate_command(const Options& flags);
void generate_command(const Options& flags);
void clean_command(const Options& flags);
void print_bundle_as_json(const Bundle& bundle);
void why_command(const Bundle& bundle, const std::string& name);

}  // namespace kpack
