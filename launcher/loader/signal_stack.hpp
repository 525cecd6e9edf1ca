#pragma once

namespace kpack::loader {

// Gives this thread, and each thread that starts later, an alternate stack for signal handlers.
void provide_signal_stacks();

}  // namespace kpack::loader
