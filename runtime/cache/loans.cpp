#include "cache/loans.hpp"

#include "base/files.hpp"
#include "cache/store.hpp"

namespace kpack {

// The mark is the executable bit of the stamp's file, which bundles of earlier releases ignore.
bool begin_loan(const std::string& object) {
  const Fd stamp = Fd::open(stamp_file_of(object), O_WRONLY | O_CREAT);
  if ((stamp.status().st_mode & S_IXUSR) != 0) return false;
  stamp.set_mode(S_IRWXU);
  return true;
}

void end_loan(const std::string& object) {
  chmod(stamp_file_of(object).c_str(), S_IRUSR | S_IWUSR);
}

bool is_loan_abandoned(const std::string& object) {
  const auto stamp = link_status_of(stamp_file_of(object));
  return stamp && (stamp->st_mode & S_IXUSR) != 0 &&
         link_status_of(object).value_or(FileStatus{}).st_nlink <= 1;
}

}  // namespace kpack
