// Tells which of a build's programs, libraries and objects the tests refer to.
//
// A test refers to a file whose name stands in its command, or in a program or a script that the
// test refers to. But a name can also be found or put together at run time, so what a test is able
// to do counts too. If it can list a folder, as any script can, it refers to everything in its
// working folder and in the folders that it names. If it can call dlopen, it refers to every shared
// library. Each doubt thus makes the bundle larger, and none leaves a file out.
#pragma once

#include <map>
#include <set>
#include <string>

#include "files/rules.hpp"

namespace kpack {

// The real paths that the tests' commands, variables and working folders spell out.
std::set<std::string> paths_named_by_tests(const Sources& sources);

using References = std::map<std::string, Reference>;  // By real path.

// `paths` are all the files, links and folders under the roots, each real but for a link's own
// name. `doubtful` are the programs, libraries and objects whose reference is in question. Every
// test has `variables`.
References find_references(const Sources& sources, const Strings& variables, const Strings& paths,
                           const std::set<std::string>& doubtful);

}  // namespace kpack
