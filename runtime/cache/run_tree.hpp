// Lets a run start from the tree of an earlier run, instead of unpacking every file again.
//
// A test may do anything to its tree, and may put a file's size and time back afterwards. But the
// kernel sets a file's ctime at every change, and no test can put the ctime back. So each file gets
// a seal as it is made: a digest of what the file should be, and of its inode and ctime. A later
// run keeps a file only if it computes the same seal, and removes everything else.
//
// A seal includes the boot id, so no file is trusted after a power cut. A seal does not depend on
// the rest of the bundle, so tonight's bundle keeps the unchanged files of last night's.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "base/digest.hpp"
#include "base/text.hpp"
#include "cache/tree_survey.hpp"

namespace kpack {

class RunTree {
 public:
  // `folder` should hold `entries`, among which a folder comes before its contents. The folder is
  // empty, or is the tree of an earlier run. Whatever has no valid seal is removed.
  RunTree(std::string folder, std::vector<const Entry*> entries, const std::string& boot_id);
  RunTree(const RunTree&) = delete;
  RunTree& operator=(const RunTree&) = delete;

  [[nodiscard]] bool is_new() const { return is_new_; }
  // Returns the bytes of the files, among which a placeholder takes no room.
  [[nodiscard]] std::uint64_t size() const;
  // Returns the entries that the caller must make, in order.
  [[nodiscard]] std::vector<const Entry*> missing() const;
  // Seals those entries, once they are made and before any test starts.
  void seal();
  // Tidies the tree, and writes the seals into it for a later run. Returns false if no later run
  // should have the tree.
  bool save();

  // Returns the bytes of the files in the saved tree `folder`, or 0.
  static std::uint64_t size_of_saved(const std::string& folder);

 private:
  [[nodiscard]] Digest seal_of(const Entry& entry, const FileStatus& status) const;
  [[nodiscard]] Digest seal_of_top() const;
  void read_seals();
  [[nodiscard]] Strings strays_in(const TreeSurvey::Folder& folder) const;
  void tidy();

  std::string folder_;
  std::vector<const Entry*> entries_;
  TreeSurvey survey_{entries_};
  Digest circumstances_;       // The boot, and all else that decides how a new file turns out.
  std::vector<Digest> seals_;  // For each entry. An entry that is not sealed has zeros.
  Digest top_seal_;
  bool is_new_ = true;
  bool is_reusable_ = false;
};

}  // namespace kpack
