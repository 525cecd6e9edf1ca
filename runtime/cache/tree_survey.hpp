// Compares a folder on disk with the entries that it should hold.
//
// Every start does this for the library tree and for the run's tree, and either may have a hundred
// thousand files. So a survey works on every core, looks up each file by its bare name, and only
// counts the names in a folder, since a folder with the right count has no stray file.
#pragma once

#include <cstddef>
#include <functional>
#include <limits>
#include <string>
#include <string_view>
#include <vector>

#include "base/fd.hpp"
#include "bundle/index.hpp"

namespace kpack {

class TreeSurvey {
 public:
  static constexpr std::size_t top = std::numeric_limits<std::size_t>::max();

  struct Folder {
    std::size_t place;                  // Among the entries, or `top`.
    std::vector<std::size_t> children;  // Their places.
  };
  // Receives an entry's place and its lstat(). Calls come from several threads at once.
  using See = std::function<void(std::size_t place, const FileStatus& status)>;

  // In `entries`, which must outlive the survey, a folder comes before its contents.
  explicit TreeSurvey(const std::vector<const Entry*>& entries);

  // The top folder comes first, and every folder comes before those within it.
  [[nodiscard]] const std::vector<Folder>& folders() const { return folders_; }
  [[nodiscard]] std::string_view path_of(const Folder& folder) const;

  // Calls `see` for each entry that has something at its path below `tree`. Returns, for each of
  // folders(), whether the folder also holds other names. A survey changes nothing, and it may pass
  // through a link that stands in a folder's place.
  [[nodiscard]] std::vector<bool> look(const std::string& tree, const See& see) const;
  // Returns the paths of those other names in `folder`.
  [[nodiscard]] std::vector<std::string> strays_in(const std::string& tree,
                                                   const Folder& folder) const;

 private:
  const std::vector<const Entry*>& entries_;
  std::vector<Folder> folders_;
};

}  // namespace kpack
