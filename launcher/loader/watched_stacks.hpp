#pragma once

namespace kpack::loader {

// The watcher calls this when its `thread` is about to receive `signal`. If the signal is a crash,
// or is the subreaper's request for stacks, this reports the registers of the process's threads.
// Returns the signal to deliver, or 0.
int report_for_stacks(long thread, int signal);

}  // namespace kpack::loader
