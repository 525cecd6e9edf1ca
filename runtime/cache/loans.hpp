// A large writable file of the store is lent to one run at a time, as a hard link. A test may write
// to the file and put its time back, and only the end of that run can notice. So a loan is marked
// on disk, and a file whose loan never ended, as after a kill, is not trusted again.
#pragma once

#include <string>

namespace kpack {

// `object` is the file's path in the store, and the caller holds its only other link. Returns false
// if an earlier loan never ended.
[[nodiscard]] bool begin_loan(const std::string& object);
void end_loan(const std::string& object);
// Returns whether the file is still marked as lent, although no run has it.
bool is_loan_abandoned(const std::string& object);

}  // namespace kpack
