#pragma once

#include "base/environment.hpp"
#include "bundle/manifest.hpp"

namespace kpack {

// The program that a script's "#!" line asks for: for "/usr/bin/env python3", python3.
std::string interpreter_name(const Strings& interpreter);

// Throws if the suite is a script that this host cannot start.
void check_interpreter(const Suite& suite, const Environment& environment);

}  // namespace kpack
