// Every exit code of kpack and of a bundle. docs/running.md explains them.
#pragma once

namespace kpack::exit_code {

constexpr int success = 0;
constexpr int failure = 1;     // A test failed or was not run; for kpack, the input was refused.
constexpr int cannot_run = 3;  // The bundle is damaged, or this host cannot run it.
constexpr int usage = 4;
constexpr int nothing_ran = 5;  // No test was selected, or all were skipped.
constexpr int signal_base = 128;

// The exit codes that have a special meaning when a test program returns them.
constexpr int test_skipped = 77;
constexpr int test_not_loaded = 127;

}  // namespace kpack::exit_code
