// kpack's commands. Each throws on failure.
#pragma once

#include <string>

#include "bundle/bundle.hpp"
#include "collect/pack_options.hpp"

namespace kpack {

void run_command_line(int argc, const char* const* argv);

void bundle_command(const PackOptions& options);
void print_bundle_as_json(const Bundle& bundle);
void why_command(const Bundle& bundle, const std::string& name);

}  // namespace kpack
