#pragma once

#include <string>

#include "bundle/bundle.hpp"
#include "cache/workspace.hpp"
#include "host/host.hpp"

namespace kpack {

// Makes the run's tree and the tests' `environment` ready for Python, if the bundle uses it.
// `plain_path` is that of OldPaths.
void set_up_python(const Bundle& bundle, const Workspace& workspace, const Host& host,
                   const std::string& plain_path, Environment& environment);

}  // namespace kpack
