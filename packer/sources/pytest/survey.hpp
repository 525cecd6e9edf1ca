// Has the chosen interpreter run kpack_survey, beside this file, to learn what the bundle must
// hold.
#pragma once

#include <memory>
#include <nlohmann/json_fwd.hpp>
#include <optional>
#include <string>

#include "base/files.hpp"
#include "sources/test_source.hpp"

namespace kpack {

// Returns the interpreter that --python names, or else `suggested`, or else the one on PATH.
std::optional<std::string> choose_python(const Options& options, const std::string& suggested = {});

// Says whether pytest reads a file with the name of `path` by default.
bool has_pytest_name(const std::string& path);

// Runs the survey in a new `scratch` folder, and returns its answer, which kpack_survey/protocol.py
// describes. Returns null if no test needs Python.
nlohmann::json survey_python(const Discovery& discovery, std::shared_ptr<ScratchFolder>& scratch);

// Adds the files that `answer` lists to Sources::python_files. Some of them lie in `scratch`.
void add_surveyed_files(const nlohmann::json& answer, const std::shared_ptr<ScratchFolder>& scratch,
                        Discovery& discovery);

}  // namespace kpack
