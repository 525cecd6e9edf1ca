// GoogleTest can stream its events to a TCP port, whatever listeners its program has installed. The
// runner names the host below, and gives the path of a file as the port. The redirector then gives
// GoogleTest that file in place of a socket (launcher/loader/report_files.cpp).
#pragma once

namespace kpack {

// The redirector removes this variable as GoogleTest uses it, so no test sees it. The redirector
// can only remove variables in pairs, which is the partner's sole purpose.
constexpr const char* event_stream_variable = "GTEST_STREAM_RESULT_TO";
constexpr const char* event_stream_partner = "KPACK_STREAMING";
// The address is numeric, so that a process without the redirector asks no name server.
constexpr const char* event_stream_host = "127.107.112.97";

}  // namespace kpack
