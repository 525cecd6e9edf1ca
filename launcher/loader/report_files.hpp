// What the redirector's fopen and connect need of report_files.cpp.
#pragma once

namespace kpack::loader {

// Whether fopen(`path`, `mode`) would make a framework's report for the runner.
bool is_report_file(const char* path, const char* mode);
// Replaces that call of fopen.
void* open_report_file(const char* path, const char* mode);

// Whether `socket` is really the file of GoogleTest's events, which needs no connecting.
bool is_event_stream(int socket);

}  // namespace kpack::loader
