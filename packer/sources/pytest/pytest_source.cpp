// The source for pytest suites. It also brings the Python that other tests' scripts and commands
// use. A --tests folder may have programs too, so this source takes no path for itself alone.
#include <algorithm>
#include <array>
#include <memory>
#include <nlohmann/json.hpp>

#include "base/error.hpp"
#include "base/files.hpp"
#include "base/path.hpp"
#include "bundle/layout.hpp"
#include "host/test_command.hpp"
#include "sources/pytest/survey.hpp"

namespace kpack {
namespace {

using nlohmann::json;

// See PythonFacts::cache_variables. The caches of Triton, CuPy and torch.compile need no row, since
// they lie in the user's own folders and go by the content of their sources.
constexpr std::array cache_variables{
    std::pair{"numba", "NUMBA_CACHE_DIR"},       // Otherwise beside the source.
    std::pair{"torch", "TORCH_EXTENSIONS_DIR"},  // ninja goes by the sources' times.
};

struct CompilerUse {
  const char* module;
  const char* program;
  const char* feature;
};
constexpr std::array compiler_uses{
    CompilerUse{"torch", "g++", "torch.compile"},
    CompilerUse{"torch", "openssl", "torch.compile"},
    CompilerUse{"torch", "c++", "torch.utils.cpp_extension"},
    CompilerUse{"torch", "ninja", "torch.utils.cpp_extension"},
};

// Fills in what the tests need in order to compile as they run. assemble() later takes out the
// compilers that were packed.
void note_compiling(Sources& found) {
  PythonFacts& python = found.python;
  for (const auto& [module, variable] : cache_variables) {
    if (python.is_hosts || found.packed_modules.contains(module) || found.imports.contains(module))
      python.cache_variables.emplace_back(variable);
  }
  for (const auto& [module, program, feature] : compiler_uses) {
    if (found.imports.contains(module)) python.unpacked_compilers[program] = feature;
  }
  for (const VendorPacking& vendor : vendor_packings()) {
    if (!vendor.kit.compiler.empty() && found.imports.contains("torch.utils.cpp_extension"))
      python.unpacked_compilers[vendor.kit.compiler] = "torch.utils.cpp_extension, for GPU code,";
  }
}

class PytestSource : public TestSource {
 public:
  using TestSource::TestSource;

  [[nodiscard]] std::string runs_unbuilt(const std::string& folder) const override {
    return std::ranges::any_of(plain_files_below(folder), has_pytest_name) ? "pytest" : "";
  }

  void add_tests() override {
    std::shared_ptr<ScratchFolder> scratch;
    const json answer = survey_python(discovery_, scratch);
    if (answer.is_null()) return;
    Sources& found = discovery_.found;
    PythonFacts& python = found.python;
    python.is_hosts = discovery_.options.python == "host";
    answer.at("version").get_to(python.version);
    answer.at("oldest_for_carried").get_to(python.oldest_for_carried);
    answer.at("distributions").get_to(python.distributions);
    answer.at("host_modules").get_to(python.host_modules);
    answer.at("scripts_on_path").get_to(python.scripts_on_path);
    answer.at("is_first_on_path").get_to(python.is_first_on_path);
    answer.at("added_flags").get_to(python.added_flags);
    answer.at("coverage_outputs").get_to(python.coverage_outputs);
    answer.at("options").get_to(python.options);
    answer.at("extension_versions").get_to(python.extension_versions);
    answer.at("prefix").get_to(found.python_prefix);
    answer.at("imports").get_to(found.imports);
    answer.at("packed_modules").get_to(found.packed_modules);
    answer.at("excluded").get_to(found.excluded_modules);
    note_compiling(found);
    if (python.is_embedded() && !found.elf_files->is_for_here()) {
      throw Error(
          "the tests use Python, and this machine's cannot be packed for another CPU or root",
          "use the target's with --python host, or run kpack inside that root");
    }
    discovery_.cover(answer.at("root"));
    for (const auto& path : answer.at("local").get<Strings>())
      found.roots.push_back({Root::Kind::imported, path, path, {}, {path}, false, true});
    answer.at("passed_over").get_to(found.not_imported);
    if (python.is_embedded()) python.variables = {"PYTHON*"};
    if (!answer.at("suites").empty()) python.root_name = name_of(found.top);
    // pytest names its files from this folder, so the folder must have its old path too.
    if (!answer.at("suites").empty() && found.top == answer.at("root").get<std::string>() &&
        !is_shared_folder(found.top))
      found.aliases.entries[found.top] = layout::root;

    add_surveyed_files(answer, scratch, discovery_);
    found.in_place = {{layout::interpreter, answer.at("executable")},
                      {layout::python_starter, "-mpytest"}};
    if (!python.is_hosts) take_over_commands(answer.at("executable"));
    for (const json& suite : answer.at("suites")) add_suite(suite, answer);
    for (const auto& script : answer.at("also_scripts").get<Strings>()) found.claimed.erase(script);
  }

 private:
  // Makes every declared test that names a Python use the packed interpreter.
  void take_over_commands(const std::string& executable) {
    Sources& found = discovery_.found;
    const std::string script = join_path(layout::python_programs, "pytest");
    found.in_place[script] = join_path(parent_of(executable), "pytest");
    for (TestSpec& test : found.tests) {
      if (name_of(test.program) == "pytest" && found.python_files.find(script) != nullptr)
        found.aliases.entries[test.program] = script;
      Strings texts = test.suite.setup.texts();
      texts.push_back(test.program);
      for (const auto& text : texts) {
        if (text.starts_with('/') && has_python_name(text) && is_file(text))
          found.aliases.entries[text] = layout::interpreter;
      }
      for (auto& word : test.suite.setup.arguments) {
        if (word == "python3" || word == "python") word = argument_for_entry(layout::interpreter);
      }
    }
  }

  void add_suite(const json& described, const json& answer) {
    Sources& found = discovery_.found;
    const std::string path = described.at("path");
    const BundlePath entry = found.entry_of(path);
    TestSpec test{.program = answer.at("executable"), .scripts_folder = entry};
    Suite& suite = test.suite;
    suite.id = path == found.top ? "pytest" : layout::inner_path(entry);
    suite.path = found.python.is_hosts ? "" : layout::interpreter;
    suite.framework = pytest_framework().name;
    for (const VendorPacking& vendor : vendor_packings()) {
      const auto needs_gpu = [&](const auto& name) {
        return contains(vendor.python_modules, name);
      };
      if (std::ranges::any_of(discovery_.found.python.host_modules, needs_gpu))
        suite.gpu.platforms.push_back(vendor.platform);
    }
    SuiteSetup& setup = suite.setup;
    setup = {.arguments = described.at("arguments"),
             .folder = described.at("folder"),
             .test_files = described.at("test_files")};
    setup.arguments.insert(setup.arguments.begin(), argument_for_entry(layout::python_starter));
    found.claimed.insert(entry);
    for (const auto& file : setup.test_files) found.claimed.insert(join_path(layout::root, file));
    found.tests.push_back(std::move(test));
  }
};

}  // namespace

std::unique_ptr<TestSource> pytest_source(Discovery& discovery) {
  return std::make_unique<PytestSource>(discovery);
}

}  // namespace kpack
