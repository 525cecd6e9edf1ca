// What a container or a caller may have left strange, and a main() puts right first.
#pragma once

namespace kpack {

// Linux spares process 1 the signals that it has no handler for. This lets them end it.
void obey_signals_as_init();

// Under `ulimit -f`, a write then fails with an error. Children get the signal as it was.
void outlive_the_file_size_limit();

// Docker before 20.10.10 answers EPERM to the system calls that it does not know. glibc falls back
// to older ones only at ENOSYS, so from 2.34 on no thread starts there, and no posix_spawn works.
// This makes each call that is refused in that way answer ENOSYS, in this process and its children.
// It allows nothing that was refused.
void make_refused_calls_unknown();

}  // namespace kpack
