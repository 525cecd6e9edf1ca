// Works out, once the libraries are known, what a bundle holds for GPUs and what each suite needs.
#pragma once

#include <map>
#include <set>
#include <string>

#include "bundle/manifest.hpp"
#include "gpu/inventory.hpp"
#include "libraries/closure.hpp"
#include "model/file_set.hpp"
#include "sources/pack_options.hpp"

namespace kpack {

class GpuSurvey {
 public:
  // `manifest` must already have its architectures, accelerators and suites.
  GpuSurvey(const Closures& closures, ElfFiles& elf_files, FileSet& contents, Manifest& manifest,
            Notes& notes);

  // Adds side files to the contents, and fills in the manifest.
  void run();

 private:
  // What one file shows by itself, without the libraries that it loads.
  struct FileTraits {
    std::set<std::string> platforms;
    VendorVersions toolkits;
    bool lacks_side_files = false;
  };

  void examine(const std::string& entry);
  void read_code(const std::string& entry, const ElfFile* elf, const Strings& archived,
                 FileTraits& traits);
  void add_components();
  void add_file(const std::string& entry, GpuNeed& need);
  void add_name(const std::string& name, GpuNeed& need) const;
  GpuNeed need_of_program(const std::string& entry);
  void find_programs(const std::string& entry, std::set<std::string>& seen,
                     Strings& programs) const;
  void find_programs_in(std::string_view text, std::set<std::string>& seen,
                        Strings& programs) const;
  GpuNeed need_of(const Suite& suite);

  const Closures& closures_;
  ElfFiles& elf_files_;
  FileSet& contents_;
  Manifest& manifest_;
  Notes& notes_;
  Inventory inventory_;
  std::map<std::string, FileTraits> traits_;          // By entry.
  std::map<std::string, GpuNeed> needs_;              // By program.
  std::multimap<std::string, std::string> runnable_;  // Programs and scripts, by name.
};

}  // namespace kpack
