#pragma once

namespace kpack::loader {

// In place, a crash ends every thread at once. So while one thread reports its crash, no other
// thread may end or replace the process, least of all with exit code 0. Call this before doing so.
void yield_to_crash();

}  // namespace kpack::loader
