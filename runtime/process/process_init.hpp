#pragma once

namespace kpack {

// Works around the unusual states in which a container or a caller can start a process. Each main()
// calls this first.
void init_process();

}  // namespace kpack
