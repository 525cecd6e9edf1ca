// Decides which CPU a bundle is for, and in which root its libraries are sought.
#pragma once

#include <map>
#include <string>

#include "model/file_info.hpp"
#include "model/file_set.hpp"
#include "model/own_files.hpp"
#include "sources/pack_options.hpp"

namespace kpack {

// The tests' programs tell. Where there are only scripts, --sysroot does.
const Cpu& choose_cpu(const PackOptions& options, const std::map<std::string, FileInfo>& facts);

// Throws if a program is for another CPU than the one chosen.
void check_one_cpu(const std::map<std::string, FileInfo>& facts);
// Throws if this kpack has no launcher for the CPU, or a flag would have to run the tests here.
void check_can_pack_for(const Cpu& cpu, const OwnFiles& own, const PackOptions& options);
// Where all that is built among the tests has been taken as data.
void warn_of_other_cpu(const ElfFiles& elf_files, const FileSet& contents, Notes& notes);
// Throws if this machine's Python would be packed with another root's libraries.
void check_python_fits(const ElfFiles& elf_files);

}  // namespace kpack
