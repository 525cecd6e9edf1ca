#include "pipeline/identify_suites.hpp"

#include <algorithm>
#include <optional>
#include <set>

#include "base/error.hpp"
#include "base/format.hpp"
#include "base/path.hpp"
#include "bundle/layout.hpp"
#include "host/requirements.hpp"
#include "sources/pytest/python_uses.hpp"

namespace kpack {
namespace {

// A file that can run, or a link to one.
struct Candidate {
  std::string path;
  std::string file;
  const FileInfo* facts = nullptr;

  [[nodiscard]] bool is_link() const { return path != file; }
};

// A project's tree has many scripts that no test runs.
bool is_helper(const std::string& path, const FileInfo& facts, const FileSet& contents) {
  const Reason reason = contents.find(path)->entry.reason;
  return reason != Reason::python &&
         (facts.kind == EntryKind::program || (facts.can_run() && reason != Reason::project));
}

class Chooser {
 public:
  Chooser(const FileSet& contents, const std::map<std::string, FileInfo>& facts,
          const Manifest& manifest)
      : contents_(contents), facts_(facts) {
    for (const Suite& suite : manifest.suites) {
      if (suite.framework != pytest_framework().name) continue;
      of_pytest_.insert(entry_of_pytest(suite));
      for (const auto& file : suite.setup.test_files)
        of_pytest_.insert(join_path(layout::root, file));
    }
    for (const auto& script : manifest.python.also_scripts) of_pytest_.erase(script);
    for (const auto& [path, item] : contents.items()) {
      if (item.entry.reason != Reason::tests || of_pytest_.contains(path)) continue;
      if (const auto candidate = candidate_at(path)) candidates_.push_back(*candidate);
    }
  }

  void choose_named(const Input& input) {
    if (of_pytest_.contains(input.destination)) return;
    const auto candidate = candidate_at(input.destination);
    if (!candidate || !candidate->facts->can_run()) {
      const bool known = candidate && !candidate->facts->obstacle.empty();
      throw Error(
          sformat("{} is not a program or a script that can be run", input.typed),
          known ? candidate->facts->obstacle
                : "build the tests and name what was built; other files go with --data or --lib");
    }
    chosen_[input.destination] = *candidate;
  }

  void choose_in_folder(const Input& input, Notes& notes) {
    std::vector<Candidate> here;
    std::copy_if(
        candidates_.begin(), candidates_.end(), std::back_inserter(here),
        [&](const Candidate& candidate) { return is_within(candidate.path, input.destination); });
    const auto choose_where = [&](const auto& wanted) {
      for (const Candidate& candidate : here) {
        if (candidate.facts->can_run() && wanted(candidate) && !is_repeat(candidate)) {
          chosen_[candidate.path] = candidate;
        }
      }
      return std::any_of(here.begin(), here.end(), [&](const Candidate& candidate) {
        return chosen_.contains(candidate.path) || chosen_.contains(candidate.file);
      });
    };
    const auto is_test = [&](const Candidate& candidate) {
      return input.has_only_tests || candidate.facts->framework != nullptr ||
             has_test_name(candidate.path);
    };
    const Strings obstacles = report_obstacles(here);
    notes.warnings.insert(notes.warnings.end(), obstacles.begin(), obstacles.end());
    const auto holds_it = [&](const std::string& path) {
      return is_within(input.destination, path);
    };
    if (choose_where(is_test) || std::ranges::any_of(of_pytest_, holds_it)) return;
    // Where the tests are there but cannot run, their helpers must not pass in their place.
    if (obstacles.empty() && choose_where([](const Candidate& /*any*/) { return true; })) return;
    throw Error(
        sformat("found no tests in {}: {}", input.typed,
                obstacles.empty() ? "it holds no executable program or script" : obstacles.front()),
        "build the tests first and name the folder that they are built into; "
        "a folder of data goes with --data");
  }

  void fill(Manifest& manifest) const {
    std::set<std::string> files;
    for (const Suite& suite : manifest.suites) {
      if (const Item* file = contents_.follow(suite.path)) files.insert(file->entry.path);
    }
    for (const auto& [path, suite] : chosen_) {
      const Framework* framework =
          suite.facts->framework != nullptr ? suite.facts->framework : &plain_framework();
      manifest.suites.push_back(
          {layout::inner_path(path), path, std::string(framework->name), suite.facts->interpreter});
      files.insert(suite.file);
    }
    for (const auto& [path, facts] : facts_) {
      if (is_helper(path, facts, contents_) && !files.contains(path) &&
          !of_pytest_.contains(path)) {
        manifest.helpers.push_back(layout::inner_path(path));
      }
    }
  }

 private:
  [[nodiscard]] std::optional<Candidate> candidate_at(const std::string& path) const {
    const Item* file = contents_.follow(path);
    const auto found = file != nullptr ? facts_.find(file->entry.path) : facts_.end();
    if (found == facts_.end()) return std::nullopt;
    return Candidate{path, found->first, &found->second};
  }

  // A link to another test would only run it twice. But a plain program may do something else
  // under each name.
  [[nodiscard]] bool is_repeat(const Candidate& candidate) const {
    return candidate.is_link() && contents_.find(candidate.file)->entry.reason == Reason::tests &&
           (candidate.facts->framework != nullptr ||
            name_of(candidate.path) == name_of(candidate.file));
  }

  // A script that was plainly meant to run throws. The rest may be data, and only warn.
  static Strings report_obstacles(const std::vector<Candidate>& here) {
    Strings obstacles;
    for (const Candidate& candidate : here) {
      if (candidate.facts->obstacle.empty() || !has_test_name(candidate.path)) continue;
      if (candidate.facts->is_broken_script) {
        throw Error(sformat("the test {} cannot be run", layout::inner_path(candidate.path)),
                    candidate.facts->obstacle);
      }
      // test_input.txt is data, whatever its mode.
      const std::string name = name_of(candidate.path);
      if (contains(name, ".") &&
          !matches_any({"*.sh", "*.bash", "*.py", "*.pl", "*.out", "*.exe"}, name)) {
        continue;
      }
      obstacles.push_back(sformat("{} is named like a test, but will not run as one: {}",
                                  layout::inner_path(candidate.path), candidate.facts->obstacle));
    }
    return obstacles;
  }

  const FileSet& contents_;
  const std::map<std::string, FileInfo>& facts_;
  std::set<std::string> of_pytest_;  // Its folders and test files.
  std::vector<Candidate> candidates_;
  std::map<std::string, Candidate> chosen_;
};

void add_interpreters(const std::map<std::string, FileInfo>& facts, const FileSet& contents,
                      Manifest& manifest) {
  std::set<std::string> seen;
  const auto add = [&](const Strings& interpreter, const std::string& script) {
    if (interpreter.empty()) return;
    const std::string name = interpreter_name(interpreter);
    if (seen.insert(name).second) {
      manifest.host_needs.push_back({HostNeed::Kind::interpreter, name, script});
    }
  };
  for (const Suite& suite : manifest.suites) {
    if (!manifest.python.drives(suite.path)) add(suite.interpreter, suite.id);
  }
  for (const auto& [path, file] : facts) {
    if (is_helper(path, file, contents) && !manifest.python.drives(path))
      add(file.interpreter, layout::inner_path(path));
  }
}

}  // namespace

// An extension does not count: smoke_test.sh is as much a test as smoke_test.
bool has_test_name(const std::string& path) {
  static const Strings patterns{"test*", "*_test", "*_tests"};
  const std::string name = name_of(path);
  return matches_any(patterns, name) || matches_any(patterns, name.substr(0, name.rfind('.')));
}

void choose_suites(const std::vector<Input>& tests, const FileSet& contents,
                   const std::map<std::string, FileInfo>& facts, Manifest& manifest, Notes& notes) {
  Chooser chooser(contents, facts, manifest);
  for (const Input& input : tests) {
    if (!input.is_folder) chooser.choose_named(input);
  }
  for (const Input& input : tests) {
    if (input.is_folder) chooser.choose_in_folder(input, notes);
  }
  chooser.fill(manifest);
  add_interpreters(facts, contents, manifest);
}

}  // namespace kpack
