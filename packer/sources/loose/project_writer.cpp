#include "sources/loose/project_writer.hpp"

#include <algorithm>
#include <iterator>
#include <set>

#include "base/files.hpp"
#include "base/format.hpp"
#include "base/path.hpp"
#include "base/user_input.hpp"
#include "gpu/architecture.hpp"
#include "model/vendor_packing.hpp"
#include "sources/cmake/build_tree.hpp"

namespace kpack {
namespace {

// Returns the rules in the order in which their libraries are linked.
std::vector<HeaderLibrary> header_libraries() {
  constexpr const char* gtest = "find_package(GTest REQUIRED)\n";
  std::vector<HeaderLibrary> all{
      {"gtest/gtest\\.h", gtest, "GTest::gtest", "GTest::gtest_main"},
      {"gmock/gmock\\.h", gtest, "GTest::gmock", "GTest::gmock_main"},
      {"catch2/catch_[a-z_]*\\.hpp", "find_package(Catch2 REQUIRED)\n", "Catch2::Catch2",
       "Catch2::Catch2WithMain"},
  };
  for (const VendorPacking& vendor : vendor_packings())
    all.insert(all.end(), vendor.backend.libraries.begin(), vendor.backend.libraries.end());
  all.push_back(
      {"CL/(open)?cl[a-z0-9]*\\.h(pp)?", "find_package(OpenCL REQUIRED)\n", "OpenCL::OpenCL"});
  all.push_back({"mpi\\.h", "find_package(MPI REQUIRED)\n", "MPI::MPI_CXX"});
  return all;
}

// Returns the text of `source`, followed by that of each header beside it that it includes.
std::string text_of(const std::string& source) {
  std::string text = replace_all(read_file(source), "\uFEFF", "");
  const std::string own = text;
  for (const auto& header : paths_matching(parent_of(source), "*.*h*")) {
    if (is_file(header) && contains(own, name_of(header) + "\"")) text += "\n" + read_file(header);
  }
  return text;
}

class ProjectWriter {
 public:
  explicit ProjectWriter(const Project& project) : project_(project) {}

  std::string write() && {
    for (const Kernel& kernel : project_.kernels) add_kernel(kernel);
    for (const TestSources& test : project_.tests) add_test(test);
    std::string head =
        "cmake_minimum_required(VERSION 3.25)\nproject(kpack_tests LANGUAGES C CXX)\n\n"
        "set(CMAKE_CXX_STANDARD 17 CACHE STRING \"\")\n"
        "file(MAKE_DIRECTORY \"${PROJECT_BINARY_DIR}/kernels\")\nfind_package(Threads REQUIRED)\n";
    for (const Backend* backend : backends_) head += backend->setup;
    for (const auto& commands : find_commands_) head += commands;
    return head + body_;
  }

 private:
  void add_source(const CmakeTarget& target, const std::string& source, const std::string& text) {
    const std::string object = sformat("{}_{}.o", target.name, ++serial_);
    for (const VendorPacking& vendor : vendor_packings()) {
      const std::string commands = vendor.backend.add_source(target, source, text, object);
      if (commands.empty()) continue;
      body_ += commands;
      backends_.insert(&vendor.backend);
      return;
    }
    body_ += sformat("target_sources({} PRIVATE {})\n", target.name, cmake_quote(source));
    if (is_gpu_source(source))
      body_ += sformat("set_property(SOURCE {} PROPERTY LANGUAGE CXX)\n", cmake_quote(source));
  }

  // Adds `sources` to `target`, and links the libraries whose headers they include.
  void fill_target(const CmakeTarget& target, const Strings& sources, bool is_program) {
    Strings texts;
    for (const auto& source : sources)
      add_source(target, source, texts.emplace_back(text_of(source)));
    const bool needs_main = is_program && std::ranges::none_of(texts, has_main);
    std::string links = "Threads::Threads ${CMAKE_DL_LIBS}";
    for (const HeaderLibrary& library : header_libraries()) {
      const auto includes_it = [&](const auto& text) {
        return includes_header(text, library.header);
      };
      if (library.backend != nullptr && library.backend != target.backend) continue;
      if (std::ranges::none_of(texts, includes_it)) continue;
      find_commands_.insert(library.find);
      links += sformat(
          " {}", needs_main && library.with_main != nullptr ? library.with_main : library.target);
    }
    body_ += sformat(
        "target_include_directories({0} PUBLIC{1})\ntarget_link_libraries({0} PUBLIC {2})\n"
        "set_property(TARGET {0} PROPERTY LINKER_LANGUAGE CXX)\n",
        target.name, quote_all(target.folders), links);
    for (const VendorPacking& vendor : vendor_packings()) {
      if (vendor.backend.set_properties != nullptr) body_ += vendor.backend.set_properties(target);
    }
  }

  // Builds the device code of `source` into a file, for tests that load it as they run.
  void add_code_file(const CmakeTarget& target, const Backend& backend, const Kernel& kernel,
                     const std::string& source) {
    const std::string stem =
        kernel.sources.size() == 1 ? kernel.name : kernel.name + "." + name_of(source);
    const std::string file =
        sformat("\"${{PROJECT_BINARY_DIR}}/kernels/{}{}\"", stem, backend.code_suffix);
    body_ += backend.build_code_file(target, source, file);
    body_ +=
        sformat("add_custom_target({}_file_{} ALL DEPENDS {})\n", target.name, ++serial_, file);
  }

  void add_kernel(const Kernel& kernel) {
    const CmakeTarget target{
        "kernel_" + kernel.name, kernel.backend,
        kernel.architectures.empty() ? project_.architectures : kernel.architectures,
        folders_of(kernel.sources)};
    body_ += sformat("\nadd_library({} STATIC)\n", target.name);
    fill_target(target, kernel.sources, false);
    for (const VendorPacking& vendor : vendor_packings()) {
      for (const auto& source : kernel.sources) {
        if (kernel.backend == vendor.backend.name && is_gpu_source(source))
          add_code_file(target, vendor.backend, kernel, source);
      }
    }
  }

  void add_test(const TestSources& test) {
    CmakeTarget target{sformat("test_{}", ++serial_), project_.backend, project_.architectures,
                       folders_of(test.sources)};
    body_ += sformat("\nadd_executable({})\n", target.name);
    for (const Kernel& kernel : project_.kernels) {
      if (!contains(test.kernels, kernel.name)) continue;
      body_ += sformat("target_link_libraries({} PUBLIC kernel_{})\n", target.name, kernel.name);
      for (auto& folder : folders_of(kernel.sources)) target.folders.push_back(std::move(folder));
      if (target.architectures.empty()) target.architectures = kernel.architectures;
    }
    fill_target(target, test.sources, true);
    body_ += sformat(
        "set(folder {1})\nset_target_properties({0} PROPERTIES OUTPUT_NAME {2}\n  "
        "RUNTIME_OUTPUT_DIRECTORY \"${{PROJECT_BINARY_DIR}}/tests/${{folder}}\")\n",
        target.name, cmake_quote(parent_of(test.name)), cmake_quote(name_of(test.name)));
  }

  static Strings folders_of(const Strings& sources) {
    std::set<std::string> folders;
    for (const auto& source : sources) folders.insert(parent_of(source));
    return {folders.begin(), folders.end()};
  }

  const Project& project_;
  std::string body_;
  std::set<const Backend*> backends_;  // The backends that compile some source.
  std::set<std::string> find_commands_;
  int serial_ = 0;  // Makes the names of targets and objects unique.
};

}  // namespace

std::string cmake_project_for(const Project& project) {
  return ProjectWriter(project).write();
}

Strings CmakeTarget::architectures_of(const std::string& platform) const {
  Strings names;
  std::ranges::copy_if(architectures, std::back_inserter(names),
                       [&](const auto& each) { return platform_of(each) == platform; });
  return names;
}

bool includes_header(const std::string& text, const std::string& header) {
  return matches_cmake_regex(sformat("#[ \t]*include[ \t]*[<\"]([a-z]*/)?{}[>\"]", header), text);
}

std::string quote_all(const Strings& texts, const std::string& prefix) {
  std::string line;
  for (const auto& text : texts) line += " " + cmake_quote(prefix + text);
  return line;
}

}  // namespace kpack
