#include "sources/loose/loose_sources.hpp"

#include <set>

#include "base/cmake_regex.hpp"
#include "base/files.hpp"
#include "base/path.hpp"
#include "model/file_info.hpp"
#include "model/vendor_packing.hpp"

namespace kpack {
namespace {

bool has_cases(const std::string& text) {
  return matches_cmake_regex(
      "(^|\n)[ \t]*(TEST|TEST_[FP]|TYPED_TEST|TEST_CASE[A-Z_]*|TEMPLATE_TEST_CASE|SCENARIO)[ "
      "\t]*\\(",
      text);
}

struct SourceFile {
  std::string path;
  std::string text;
};

// The main() for those tests that have none.
std::string choose_runner(const std::vector<SourceFile>& sources) {
  const auto needs_one = [](const SourceFile& source) {
    return has_cases(source.text) && !has_main(source.text);
  };
  const auto runner = std::ranges::find_if(sources, [](const SourceFile& source) {
    return has_main(source.text) && !has_cases(source.text) &&
           matches_cmake_regex(
               "RUN_ALL_TESTS|CATCH_CONFIG_|DOCTEST_CONFIG_IMPLEMENT|Catch::Session", source.text);
  });
  return runner != sources.end() && std::ranges::any_of(sources, needs_one) ? runner->path : "";
}

bool is_included(const std::string& path, const std::vector<SourceFile>& sources) {
  return std::ranges::any_of(sources, [&](const SourceFile& other) {
    return contains(other.text, "include \"" + relative_path(path, parent_of(other.path)) + "\"");
  });
}

}  // namespace

bool has_main(const std::string& text) {
  return matches_cmake_regex(
      "(^|\n)[^\n/]*(int|auto)[ \t\r\n]+main[ \t\r\n]*\\(|#[ \t]*define[ "
      "\t]+(CATCH_CONFIG_MAIN|DOCTEST_CONFIG_IMPLEMENT_WITH_MAIN)",
      text);
}

bool is_compilable(const std::string& path) {
  return is_gpu_source(path) || matches_any({"*.cpp", "*.cc", "*.cxx", "*.c"}, path);
}

std::vector<TestSources> find_loose_tests(const std::string& path) {
  Strings paths = is_folder(path) ? plain_files_below(path) : Strings{path};
  std::erase_if(paths, [](const auto& each) { return !is_compilable(each); });
  std::vector<SourceFile> sources;
  for (const auto& each : paths)
    sources.push_back({each, replace_all(read_file(each), "\uFEFF", "")});
  const std::string runner = choose_runner(sources);
  std::vector<TestSources> tests;
  std::multiset<std::string> names;
  Strings shared;
  for (const auto& [source, text] : sources) {
    if (source == runner) continue;
    if (has_main(text) || has_cases(text)) {
      const std::string name = relative_path(source, is_folder(path) ? path : parent_of(path));
      tests.push_back({name.substr(0, name.rfind('.')), {source}});
      names.insert(tests.back().name);
      if (!runner.empty() && !has_main(text)) tests.back().sources.push_back(runner);
    } else if (!is_included(source, sources)) {
      shared.push_back(source);
    }
  }
  for (TestSources& test : tests) {
    if (names.count(test.name) > 1)
      test.name += "_" + test.sources[0].substr(test.sources[0].rfind('.') + 1);
    test.sources.insert(test.sources.end(), shared.begin(), shared.end());
  }
  return tests;
}

}  // namespace kpack
