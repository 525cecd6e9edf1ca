#include "cache/places.hpp"

#include <sys/statvfs.h>
#include <unistd.h>

#include <sys/xattr.h>
#include <algorithm>

#include "base/error.hpp"
#include "base/files.hpp"
#include "base/format.hpp"

namespace kpack {
namespace {

constexpr const char* layout_version = "v1";

// Throws if root would create `path` in another user's folder, as happens under `sudo -E`. A cache
// that root owned there would lock that user out, and that user could replace it.
void check_not_in_anothers_home(const std::string& path) {
  std::string above = parent_of(path);
  while (above.size() > 1 && !status_of(above)) above = parent_of(above);
  const auto status = status_of(above);
  if (geteuid() == 0 && status && status->st_uid != 0)
    throw Error(above + " belongs to another user");
}

}  // namespace

void check_private(const std::string& path, bool may_be_link) {
  const auto status = may_be_link ? status_of(path) : link_status_of(path);
  if (!status || !S_ISDIR(status->st_mode)) throw Error("it is not a plain folder");
  if (status->st_uid != geteuid()) throw Error("it belongs to another user");
  // Where each user has a private group, the usual umask lets that group write, which is safe. But
  // with an ACL, the group's write bit stands for every user and group that the ACL names.
  const bool has_own_group = status->st_gid == geteuid() &&
                             ((status->st_mode & S_IWGRP) == 0 ||
                              getxattr(path.c_str(), "system.posix_acl_access", nullptr, 0) < 0);
  const mode_t others = has_own_group ? S_IWOTH : S_IWOTH | S_IWGRP;
  if ((status->st_mode & others) != 0) throw Error("other users can write to it");
}

bool is_named_by_digest(std::string_view name, std::size_t digits) {
  return std::min(name.find_first_not_of("0123456789abcdef"), name.size()) == digits;
}

std::vector<Place> cache_places(const Environment& environment) {
  std::vector<Place> places;
  const auto add = [&](const Place& place) {
    if (std::ranges::count(places, place.path, &Place::path) == 0) places.push_back(place);
  };
  const auto add_below = [&](const char* variable, std::string_view name, bool shared) {
    const auto folder = environment.get(variable);
    if (folder && folder->starts_with('/')) add({join_path(*folder, name), shared});
  };

  if (const auto chosen = environment.get("KPACK_CACHE_DIR")) {
    add({.path = absolute_path(*chosen), .chosen_by_user = true});
  }
  add_below("XDG_CACHE_HOME", "kpack", false);
  add_below("HOME", ".cache/kpack", false);
  const std::string own_name = sformat("kpack-{}", geteuid());
  add_below("TMPDIR", own_name, true);
  for (const char* folder : {"/var/tmp", "/tmp", "/dev/shm"}) {
    add({join_path(folder, own_name), true});
  }
  return places;
}

std::vector<Place> one_run_places(const Environment& environment) {
  std::vector<Place> places;
  const auto add = [&](Place place) {
    place.is_for_one_run = true;
    if (place.path.starts_with('/') && is_folder(place.path)) places.push_back(std::move(place));
  };
  if (const auto chosen = environment.get("KPACK_CACHE_DIR"))
    add({.path = absolute_path(*chosen), .chosen_by_user = true});
  for (const auto& folder :
       Strings{environment.get("TMPDIR").value_or(""), "/var/tmp", "/tmp", "/dev/shm"})
    add({folder, true});
  add({environment.get("HOME").value_or("")});
  return places;
}

FileLock Cache::lock(const std::string& file, FileLock::Mode mode) const {
  if (!is_shared) return {};
  try {
    return FileLock::acquire(file, mode);
  } catch (const Error& error) {
    // Without locks, no later sweep could remove this lock file.
    if (means_no_lock_support(error) && is_within(file, runs())) unlink(file.c_str());
    throw;
  }
}

bool has_cache(const Place& place) {
  return is_folder(join_path(place.path, layout_version));
}

Cache open_cache(const Place& place) {
  if (!place.in_shared_folder && !place.chosen_by_user) check_not_in_anothers_home(place.path);
  if (!place.in_shared_folder) make_folders(parent_of(place.path), S_IRWXU);
  make_folder(place.path, S_IRWXU);
  check_private(place.path, !place.in_shared_folder);

  struct statvfs volume {};
  if (statvfs(place.path.c_str(), &volume) == 0 && (volume.f_flag & ST_NOEXEC) != 0) {
    throw Error("it is mounted noexec");
  }
  Cache cache{join_path(real_path(place.path), layout_version)};
  if (matches_any({"*$LIB*", "*$ORIGIN*", "*$PLATFORM*", "*${*"}, cache.path))
    throw Error("ld.so would expand the $ in its path");
  make_folder(cache.path, S_IRWXU);
  check_private(cache.path, false);
  for (const auto& folder : {cache.objects(), cache.trees(), cache.runs()}) {
    make_folder(folder, S_IRWXU);
  }
  return cache;
}

}  // namespace kpack
