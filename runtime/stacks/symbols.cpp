#include "stacks/symbols.hpp"

#include <cxxabi.h>
#include <dwarf.h>
#include <elfutils/libdwfl.h>

#include <cstdlib>
#include <memory>
#include <optional>
#include <vector>

#include "base/format.hpp"
#include "base/path.hpp"

namespace kpack::stacks {
namespace {

// The name of a function in a template library can run to many kilobytes.
constexpr std::size_t longest_name = 400;

std::string readable_name(const char* symbol) {
  if (symbol == nullptr) return "??";
  std::string name(symbol);
  name.resize(std::min(name.find('@'), name.size()));  // A symbol's version follows the @.
  if (name.starts_with("_Z")) {
    const std::unique_ptr<char, void (*)(void*)> demangled(
        abi::__cxa_demangle(name.c_str(), nullptr, nullptr, nullptr), std::free);
    if (demangled) name = demangled.get();
  }
  if (name.size() > longest_name)
    name.replace(longest_name / 2, name.size() - longest_name, " ... ");
  return name;
}

const char* text_of(Dwarf_Die& entry, unsigned attribute_name) {
  Dwarf_Attribute attribute;
  return dwarf_formstring(dwarf_attr_integrate(&entry, attribute_name, &attribute));
}

Dwarf_Word number_of(Dwarf_Die& entry, unsigned attribute_name) {
  Dwarf_Attribute attribute;
  Dwarf_Word number = 0;
  dwarf_formudata(dwarf_attr(&entry, attribute_name, &attribute), &number);
  return number;
}

const char* symbol_of(Dwarf_Die& function) {
  const char* symbol = text_of(function, DW_AT_linkage_name);
  return symbol != nullptr ? symbol : text_of(function, DW_AT_name);
}

// dwarf_addrdie() needs the section .debug_aranges, which Clang does not write.
std::optional<Dwarf_Die> unit_at(Dwarf* dwarf, Dwarf_Addr address) {
  Dwarf_Die entry;
  for (Dwarf_CU* unit = nullptr;
       dwarf_get_units(dwarf, unit, &unit, nullptr, nullptr, &entry, nullptr) == 0;) {
    if (dwarf_haspc(&entry, address) > 0) return entry;
  }
  return std::nullopt;
}

// Most functions lie at the top of a unit or in a namespace. But GCC puts the members of a local
// class, such as a lambda's, inside the function that defines the class.
enum class Search { namespaces, everywhere };

// Appends the functions below `parent` that hold `address`, starting with the innermost. Unlike
// dwarf_getscopes(), this accepts functions that were inlined from another unit.
void find_functions(Dwarf_Die& parent, Dwarf_Addr address, Search search,
                    std::vector<Dwarf_Die>& functions) {
  Dwarf_Die entry;
  for (int end = dwarf_child(&parent, &entry); end == 0 && functions.empty();
       end = dwarf_siblingof(&entry, &entry)) {
    const int tag = dwarf_tag(&entry);
    const bool holds_address = dwarf_haspc(&entry, address) > 0;
    if (holds_address || tag == DW_TAG_namespace || search == Search::everywhere)
      find_functions(entry, address, search, functions);
    if (holds_address && (tag == DW_TAG_subprogram || tag == DW_TAG_inlined_subroutine))
      functions.push_back(entry);
  }
}

// Returns a text such as " at /src/fill.cpp:12", or "" if there is no `file`.
std::string place_in(Dwarf_Die& unit, const char* file, Dwarf_Word line) {
  if (file == nullptr) return {};
  const char* folder = text_of(unit, DW_AT_comp_dir);
  const bool is_relative = file[0] != '/' && folder != nullptr && folder[0] == '/';
  const std::string path = normal_path(is_relative ? join_path(folder, file) : file);
  return line != 0 ? sformat(" at {}:{}", path, line) : " at " + path;
}

std::string place_of_address(Dwarf_Die& unit, Dwarf_Addr address) {
  Dwarf_Line* row = dwarf_getsrc_die(&unit, address);
  int line = 0;
  if (row == nullptr || dwarf_lineno(row, &line) != 0) return {};
  return place_in(unit, dwarf_linesrc(row, nullptr, nullptr), static_cast<Dwarf_Word>(line));
}

std::string place_of_call(Dwarf_Die& unit, Dwarf_Die& inlined) {
  Dwarf_Files* files = nullptr;
  if (dwarf_getsrcfiles(&unit, &files, nullptr) != 0) return {};
  return place_in(unit, dwarf_filesrc(files, number_of(inlined, DW_AT_call_file), nullptr, nullptr),
                  number_of(inlined, DW_AT_call_line));
}

// The folder of a packed file lies in the cache, and would mean nothing to the reader.
std::string name_of_module(Dwfl_Module* module) {
  const std::string path =
      dwfl_module_info(module, nullptr, nullptr, nullptr, nullptr, nullptr, nullptr, nullptr);
  return path.starts_with("[vdso") ? "[vdso]" : std::string(name_of(path));
}

}  // namespace

const Strings& Symbols::describe(std::uint64_t address) {
  const auto [entry, is_new] = known_.try_emplace(address);
  if (is_new) entry->second = look_up(address);
  return entry->second;
}

Strings Symbols::look_up(std::uint64_t address) const {
  Dwfl_Module* module = dwfl_addrmodule(modules_, address);
  if (module == nullptr) return {sformat("?? at address {:#x}", address)};
  GElf_Off offset = 0;
  GElf_Sym entry{};
  const char* symbol =
      dwfl_module_addrinfo(module, address, &offset, &entry, nullptr, nullptr, nullptr);

  Strings lines;
  std::string place;
  Dwarf_Addr bias = 0;
  Dwarf* dwarf =
      source_ == Source::debug_information ? dwfl_module_getdwarf(module, &bias) : nullptr;
  if (auto unit = dwarf != nullptr ? unit_at(dwarf, address - bias) : std::nullopt) {
    place = place_of_address(*unit, address - bias);
    std::vector<Dwarf_Die> functions;
    for (const Search search : {Search::namespaces, Search::everywhere})
      find_functions(*unit, address - bias, search, functions);
    for (Dwarf_Die& function : functions) {
      if (dwarf_tag(&function) == DW_TAG_subprogram) {
        if (symbol == nullptr) symbol = symbol_of(function);
        break;
      }
      lines.push_back(sformat("{}{} (inlined)", readable_name(symbol_of(function)), place));
      place = place_of_call(*unit, function);
    }
  }
  lines.push_back(sformat("{}{} in {}", readable_name(symbol), place, name_of_module(module)));
  // addr2line takes this offset, on a machine that has the debug information.
  if (place.empty() && dwfl_module_getelf(module, &bias) != nullptr)
    lines.back() += sformat("+{:#x}", address - bias);
  return lines;
}

}  // namespace kpack::stacks
