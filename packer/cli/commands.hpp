// kpack's commands. Each throws on failure. `flags` has only what the command line gave.
#pragma once

#include <string>

#include "bundle/bundle.hpp"
#include "model/own_files.hpp"
#include "options/options.hpp"

namespace kpack {

void bundle_command(const Options& flags, const OwnFiles& own);
void init_command(const Options& flags);
void validate_command(const Options& flags);
void migrate_command(const Options& flags);
void generate_command(const Options& flags);
void clean_command(const Options& flags);
void print_bundle_as_json(const Bundle& bundle);
void why_command(const Bundle& bundle, const std::string& name);
// Opens the core file at `core_path` in gdb, which also gets `arguments`. Returns gdb's exit code.
int debug_command(const std::string& bundle_path, const std::string& core_path,
                  const Strings& arguments);

}  // namespace kpack
