#include "libraries/bindings.hpp"

#include <unistd.h>

#include <algorithm>
#include <set>

#include "base/files.hpp"
#include "base/path.hpp"
#include "bundle/layout.hpp"
#include "model/elf_file.hpp"

namespace kpack {

void Bindings::add(Binding binding) {
  // ld.so has put in $ORIGIN by the time it asks, so such a name cannot be matched whole.
  if (contains(binding.name, "$")) {
    binding.name = "/" + name_of(binding.name);
    binding.match = Binding::Match::ending;
  }
  auto& answers = answers_[binding.name];
  const auto settles = [&](const Binding& known) {
    return known.requester.empty() || known.requester == binding.requester;
  };
  if (std::none_of(answers.begin(), answers.end(), settles)) answers.push_back(std::move(binding));
}

void Bindings::add_spellings(const std::string& source, const std::string& path) {
  const auto add_one = [&](const std::string& name, Binding::Match match) {
    spellings_[name].push_back({.name = name, .path = path, .match = match});
  };
  if (is_within(path, layout::system)) {
    add_one(source, Binding::Match::always);
    add_one(name_of(source), Binding::Match::by_search);
  }
  // As in "../lib/libplugin.so". The folder's name keeps a path that is meant to fail from
  // matching. That of the tests' own folder is not to be recorded.
  if (parent_of(path) != layout::root) {
    add_one("/" + join_path(name_of(parent_of(source)), name_of(source)), Binding::Match::ending);
  }
}

std::optional<std::string> Bindings::path_of(const std::string& name) const {
  const auto answers = answers_.find(name);
  return answers != answers_.end() ? std::optional(answers->second.front().path) : std::nullopt;
}

bool Bindings::agree(const std::vector<Binding>& answers) const {
  return std::all_of(answers.begin(), answers.end(), [&](const Binding& answer) {
    return files_.follow(answer.path) == files_.follow(answers.front().path);
  });
}

std::vector<Binding> Bindings::list() const {
  std::vector<Binding> bindings;
  for (const auto& [name, answers] : answers_) {
    if (agree(answers)) {
      bindings.emplace_back(answers.front()).requester.clear();
    } else {
      bindings.insert(bindings.end(), answers.begin(), answers.end());
    }
  }
  for (const auto& [name, answers] : spellings_) {
    if (!has(name) && agree(answers)) bindings.push_back(answers.front());
  }
  return bindings;
}

const Strings& LibraryNames::of(const std::string& path) {
  const auto [known, is_new] = names_.try_emplace(path);
  if (!is_new) return known->second;

  const std::string real = real_path(path);
  const std::string folder = real_path(parent_of(path));
  const auto [listing, unlisted] = folders_.try_emplace(folder);
  if (unlisted && access(folder.c_str(), R_OK) == 0) listing->second = list_folder(folder);

  const std::string stem = library_stem(path);
  std::set<std::string> paths{real, normal_path(path)};
  for (const auto& name : listing->second) {
    if (!name.starts_with(stem) || try_real_path(join_path(folder, name)) != real) continue;
    paths.insert({join_path(folder, name), normal_path(join_path(parent_of(path), name))});
  }
  return known->second = {paths.begin(), paths.end()};
}

}  // namespace kpack
