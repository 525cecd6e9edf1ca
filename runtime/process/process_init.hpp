// Workarounds for the unusual states in which a container or a caller can start a process. Each
// main() applies them first.
#pragma once

namespace kpack {

// Installs handlers that exit on SIGTERM and similar signals, if this process has PID 1. Linux does
// not deliver a signal to PID 1 unless the process handles it.
void obey_signals_as_init();

// Makes a write past `ulimit -f` fail with an error, rather than kill the process with SIGXFSZ.
// Child programs still get the signal's original disposition.
void outlive_the_file_size_limit();

// Docker before 20.10.10 returns EPERM for system calls that it does not know. glibc falls back to
// older calls only on ENOSYS, so from glibc 2.34 on, threads and posix_spawn fail there. This
// function makes such calls return ENOSYS, in this process and its children. No call that was
// refused becomes allowed.
void make_refused_calls_unknown();

}  // namespace kpack
