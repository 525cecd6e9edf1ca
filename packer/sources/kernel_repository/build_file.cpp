// No format before 5 states its number, and each adds or renames only a few keys. So one reader
// takes the keys of every format, and a key that no format has is a mistake.
#include "sources/kernel_repository/build_file.hpp"

#include <algorithm>
#include <array>
#include <climits>

#include "base/files.hpp"
#include "base/path.hpp"
#include "options/table_reader.hpp"

namespace kpack {
namespace {

constexpr int first_edition = 5;
constexpr int last_edition = 6;

// The keys that only one backend's [kernel.NAME] tables have.
struct BackendKeys {
  const char* backend;
  const char* flags = "";
  const char* targets = "";
  const char* target_pattern = "";  // A regular expression.
  const char* target_example = "";
  const char* oldest_toolkit = "";
};
constexpr std::array backend_keys{
    BackendKeys{"cuda", "cuda-flags", "cuda-capabilities", "^[0-9]+\\.[0-9][af]?(\\+PTX)?$",
                R"("8.0", "9.0a" or "8.0+PTX")", "cuda-minver"},
    BackendKeys{"rocm", "hip-flags", "rocm-archs", "^gfx[-0-9a-z:+]+$", R"("gfx942")"},
    BackendKeys{"xpu", "sycl-flags"},
    BackendKeys{"cpu"},
    BackendKeys{"metal"},
};

// The frameworks that a repository may be for, and the folders that hold their packages.
constexpr std::array frameworks{
    std::pair{"torch", "torch-ext"}, std::pair{"torch-noarch", "torch-ext"},
    std::pair{"tvm-ffi", "tvm-ffi-ext"}, std::pair{"mlx-noarch", "mlx-ext"}};

Strings all_backends() {
  return words("cann cpu cuda metal neuron rocm tpu xpu");
}

Error mistake(const PlacedText& setting, std::string_view problem, std::string hint) {
  return Error(sformat("{}: \"{}\" {}", setting.place, printable(setting.text), problem),
               std::move(hint));
}

std::vector<PlacedText> read_list(const TableReader& table, std::string_view key) {
  std::vector<PlacedText> items;
  for (auto& text : table.texts(key)) {
    const PlacedText& item =
        items.emplace_back(PlacedText{std::move(text), table.place(key, items.size())});
    if (item.text.empty() || printable(item.text) != item.text || contains(item.text, "\n"))
      throw mistake(item, "is empty, or has a control character", "correct it");
  }
  return items;
}

Strings read_texts(const TableReader& table, std::string_view key) {
  Strings texts;
  for (PlacedText& item : read_list(table, key)) texts.push_back(std::move(item.text));
  return texts;
}

PlacedText read_version(const TableReader& table, std::string_view key) {
  const auto text = table.text(key);
  if (!text) return {};
  if (!matches_cmake_regex("^[0-9][0-9]?(\\.[0-9][0-9]?)?(\\.[0-9]+)?$", *text))
    throw table.error(key, "cannot be " + printable(*text), R"(give a version such as "12.8")");
  return {*text, table.place(key)};
}

std::optional<int> read_number(const TableReader& table, std::string_view key) {
  if (!table.has(key)) return std::nullopt;
  const auto numbers = table.numbers(key, 0, INT_MAX);
  if (numbers.size() != 1) throw table.error(key, "must be one number", "choose one");
  return numbers.front();
}

std::vector<PlacedText> read_paths(const TableReader& table, std::string_view key) {
  std::vector<PlacedText> paths = read_list(table, key);
  for (PlacedText& path : paths) {
    // To CMake, these characters split or join the items of a list.
    if (path.text.find_first_of(";[]\\") != std::string::npos || contains(path.text, "$<"))
      throw mistake(path, "is a path that CMake cannot take", "write it without ; [ ] \\ and $<");
    path.text = normal_path(path.text);
  }
  return paths;
}

std::vector<PlacedText> read_inner_paths(const TableReader& table, std::string_view key) {
  std::vector<PlacedText> paths = read_paths(table, key);
  for (const PlacedText& path : paths) {
    if (path.text.starts_with('/') || is_within(path.text, ".."))
      throw mistake(path, "is outside the repository", "give a path below the folder of this file");
  }
  return paths;
}

SourceGroup read_group(const TableReader& table, const BuildFile& file) {
  SourceGroup group{.sources = read_inner_paths(table, "src"),
                    .host_flags = read_texts(table, "cxx-flags")};
  for (const PlacedText& path : read_paths(table, "include")) {
    group.includes.push_back(
        path.text.starts_with('/') ? path.text : normal_path(join_path(file.folder, path.text)));
  }
  return group;
}

std::vector<PlacedText> read_dependencies(const TableReader& table) {
  const Strings known = words("torch torch-stable-abi-shim metal-cpp sycl_tla cutlass_sycl");
  std::vector<PlacedText> names = read_list(table, "depends");
  for (const PlacedText& name : names) {
    if (contains(known, name.text) || matches_cmake_regex("^cutlass_[0-9]+_[0-9]+$", name.text))
      continue;
    NearestMatch nearest(name.text);
    for (const auto& each : known) nearest.offer(each);
    throw mistake(name, "is not a known dependency",
                  nearest.hint("choose from cutlass_MAJOR_MINOR, " + join(known, ", ")));
  }
  return names;
}

// Returns the backends of a [kernel.NAME] table. Only format 1's "cuda-hipify" gives two.
Strings backends_of_kernel(const TableReader& table, BuildFile& file) {
  if (file.format <= 1) {
    const auto language = table.choice("language", words("cuda cuda-hipify metal"));
    return language == "cuda-hipify" ? words("cuda rocm") : Strings{language.value_or("cuda")};
  }
  const bool has_languages = file.format >= 6;
  const char* key = has_languages ? "language" : "backend";
  if (const char* other = has_languages ? "backend" : "language"; table.has(other)) {
    throw table.error(other, sformat("is not a key of format {}", file.format),
                      sformat("use {}, or correct the edition in [general]", key));
  }
  Strings choices = has_languages ? words("rust-cpu rust-cuda-oxide rust-cutile") : Strings{};
  for (const BackendKeys& row : backend_keys)
    choices.push_back(sformat("{}{}", has_languages ? "cpp-" : "", row.backend));
  const auto choice = table.choice(key, choices);
  if (!choice) throw table.error(key, "is missing", "choose from " + join(choices, ", "));
  if (!choice->starts_with("rust-")) return {has_languages ? split(*choice, "-").back() : *choice};
  file.obstacle = {sformat("{}: kpack cannot build a kernel in Rust", table.place(key))};
  return {};
}

void refuse_keys_of_others(const TableReader& table, const Strings& backends) {
  for (const BackendKeys& row : backend_keys) {
    for (const char* key : {row.flags, row.targets, row.oldest_toolkit}) {
      if (!table.has(key) || contains(backends, row.backend)) continue;
      throw table.error(key, sformat("is only for the backend {}", row.backend),
                        "take it out, or correct the kernel's backend");
    }
  }
}

void read_kernel(const std::string& name, const TableReader& table, BuildFile& file) {
  const Strings backends = backends_of_kernel(table, file);
  // Format 1 allowed rocm-archs on any kernel.
  if (file.format > 1 && !backends.empty()) refuse_keys_of_others(table, backends);
  if (file.format > 0 && table.has("capabilities"))
    throw table.error("capabilities", "is a key of format 0", "write cuda-capabilities");
  for (const BackendKeys& row : backend_keys) {
    if (!contains(backends, row.backend)) continue;
    SourceGroup& kernel = file.kernels.emplace_back(read_group(table, file));
    if (kernel.sources.empty()) throw table.error("src", "is missing", "add src = [\"…\"]");
    kernel.name = name;
    kernel.backend = row.backend;
    kernel.device_flags = read_texts(table, row.flags);
    kernel.targets = read_list(table, table.has("capabilities") ? "capabilities" : row.targets);
    kernel.dependencies = read_dependencies(table);
    kernel.oldest_toolkit = read_version(table, row.oldest_toolkit);
    for (const PlacedText& target : kernel.targets) {
      if (!matches_cmake_regex(row.target_pattern, target.text))
        throw mistake(target, "names no GPU", sformat("write it as {}", row.target_example));
    }
  }
}

KernelNeeds read_requirements(const TableReader& table) {
  KernelNeeds wanted{{read_version(table, "minver"), read_version(table, "maxver")},
                     read_texts(table, "python-depends")};
  if (table.is_empty_list("kernel-depends")) return wanted;
  for (const auto& kernel : table.tables("kernel-depends", words("repo-id version revision"))) {
    if (kernel.has("version") == kernel.has("revision"))
      throw kernel.error("version", "or revision must be given, and not both", "give just one");
    wanted.kernels.push_back({kernel.required_text("repo-id"), read_number(kernel, "version"),
                              kernel.text("revision").value_or("")});
  }
  return wanted;
}

void read_name(const TableReader& table, BuildFile& file) {
  file.name = table.required_text("name");
  if (!matches_cmake_regex("^[A-Za-z][-A-Za-z0-9_]*$", file.name)) {
    throw table.error("name", "cannot name a Python package",
                      "start with a letter, and use only letters, digits, - and _");
  }
  file.package = replace_all(file.name, "-", "_");
}

void read_general(const TableReader& general, BuildFile& file) {
  if (file.format > 0) file.version = read_number(general, "version").value_or(0);
  file.licence = general.text("license").value_or("");
  file.hub_id = general.table("hub", words("repo-id branch")).text("repo-id").value_or("");
  for (const PlacedText& backend : read_list(general, "backends")) {
    if (!contains(all_backends(), backend.text))
      throw mistake(backend, "is not a backend", "choose from " + join(all_backends(), ", "));
    file.backends.push_back(backend.text);
  }
  file.backends_place = general.place("backends");
  file.requirements[""] = read_requirements(general);
  for (const auto& backend : all_backends()) {
    file.requirements[backend] = read_requirements(
        general.table(backend, words("minver maxver python-depends kernel-depends")));
  }
  // Format 2 has these two in [general] itself.
  VersionRange& toolkit = file.requirements["cuda"].toolkit;
  if (general.has("cuda-minver")) toolkit.oldest = read_version(general, "cuda-minver");
  if (general.has("cuda-maxver")) toolkit.newest = read_version(general, "cuda-maxver");
}

void read_torch(const TableReader& torch, BuildFile& file) {
  file.binding = read_group(torch, file);
  file.binding.name = "binding";
  file.torch = {read_version(torch, "minver"), read_version(torch, "maxver")};
  for (const auto& backend : all_backends()) {
    file.stable_abi[backend] =
        torch.is_table("stable-abi")
            ? read_version(torch.table("stable-abi", all_backends()), backend)
            : read_version(torch, "stable-abi");
  }
  // Format 0 names the package's folder, or else its files.
  for (const PlacedText& path : read_inner_paths(torch, "pysrc")) {
    if (name_of(path.text) == "__init__.py")
      file.package_folder = {parent_of(path.text), path.place};
  }
  for (const PlacedText& path : read_inner_paths(torch, "pyroot")) file.package_folder = path;
}

// Returns the name of the framework's table, or "" if there is none.
std::string read_framework(const TableReader& top, const std::string& name_place, BuildFile& file) {
  std::string chosen;
  file.package_folder = {join_path(frameworks[0].second, file.package), name_place};
  for (const auto& [key, folder] : frameworks) {
    if (!top.has(key)) continue;
    if (!chosen.empty())
      throw top.error(key, sformat("cannot go with [{}]", chosen), "keep one of the two tables");
    chosen = key;
    file.package_folder.text = join_path(folder, file.package);
  }
  if (chosen.empty()) return chosen;
  const TableReader table = top.table(
      chosen, words(chosen.ends_with("noarch")
                        ? "pyext cuda_capabilities rocm_archs cuda-capabilities rocm-archs"
                        : "src include pyext cxx-flags minver maxver stable-abi universal name "
                          "pyroot pysrc"));
  read_torch(table, file);
  file.is_universal = chosen.ends_with("noarch") || table.boolean("universal");
  file.package_suffixes = read_texts(table, "pyext");
  if (!chosen.starts_with("torch")) {
    file.obstacle = {
        sformat("{}: kpack builds kernels for PyTorch, and not for {}", top.place(chosen), chosen)};
  }
  return chosen;
}

// Tells the format by the keys that each format brought.
int format_of(const toml::table& document, const TableReader& top) {
  const auto general = document["general"];
  if (const toml::node* edition = general["edition"].node()) {
    const auto number = edition->value_exact<std::int64_t>().value_or(0);
    if (number >= first_edition && number <= last_edition) return static_cast<int>(number);
    throw Error(sformat("{}: this kpack reads the editions {} to {}, and files with no edition",
                        place_of(edition->source()), first_edition, last_edition),
                number > last_edition ? "use a newer kpack" : "write edition = 6, without quotes");
  }
  if (general["backends"]) {
    const bool has_framework = top.has("torch") || top.has("torch-noarch") || top.has("tvm-ffi");
    return general["license"] && general["version"] && has_framework ? 4 : 3;
  }
  const toml::table* kernels = document["kernel"].as_table();
  const auto has_backend = [&](const auto& kernel) {
    return bool(document["kernel"][kernel.first.str()]["backend"]);
  };
  if (general["universal"] ||
      (kernels != nullptr && std::any_of(kernels->begin(), kernels->end(), has_backend)))
    return 2;
  return document["torch"]["name"] ? 0 : 1;
}

}  // namespace

bool is_kernel_repository(const std::string& folder) {
  const std::string path = join_path(folder, build_file_name);
  if (!is_file(path)) return false;
  // Other tools use this file name too. Only format 0 has no [general].
  const auto has_table = [text = read_file(path)](const std::string& name) {
    return matches_cmake_regex("(^|[\r\n\xBF])[ \t]*\\[[ \t]*" + name, text);
  };
  const bool has_framework = has_table("(torch|torch-noarch|tvm-ffi|mlx-noarch)[ \t]*\\]");
  const bool has_kernel = has_table("kernel\\.");
  return is_folder(join_path(folder, frameworks[0].second)) ||
         (has_table("general[ \t]*\\]") ? has_framework || has_kernel
                                        : has_framework && has_kernel);
}

std::optional<std::string> kernel_repository_around(const std::string& path) {
  for (std::string folder = try_real_path(path).value_or(""); folder.size() > 1;
       folder = parent_of(folder)) {
    if (is_kernel_repository(folder)) return folder;
    if (link_status_of(join_path(folder, ".git"))) break;
  }
  return std::nullopt;
}

BuildFile read_build_file(const std::string& folder) {
  BuildFile file{folder, shown_path(join_path(folder, build_file_name))};
  const toml::table document = parse_toml(file.path);
  const TableReader top(document, words("general kernel torch torch-noarch tvm-ffi mlx-noarch"));
  file.format = format_of(document, top);
  if (file.format > 0 && !top.has("general"))
    throw Error(file.path + ":1:1: [general] is missing", "add that table, with name = \"…\"");
  const TableReader general = top.table(
      "general", words("name version edition license upstream source backends build-layout hub "
                       "universal python-depends kernel-depends cuda-minver cuda-maxver " +
                       join(all_backends(), " ")));
  const TableReader named =
      file.format > 0 ? general : top.table("torch", words("name src include pyroot pysrc pyext"));
  read_name(named, file);
  read_general(general, file);
  const std::string framework = read_framework(top, named.place("name"), file);

  const auto kernels = top.named_tables(
      "kernel", words("backend language src include depends cxx-flags cuda-flags hip-flags "
                      "sycl-flags cuda-capabilities capabilities rocm-archs cuda-minver "
                      "cargo-manifest tileiras-minver"));
  for (const auto& [name, table] : kernels) read_kernel(name, table, file);
  file.is_universal |=
      general.boolean("universal") || (kernels.empty() && file.binding.sources.empty());
  if (!kernels.empty() && (file.is_universal || framework.empty())) {
    throw Error(sformat("{}: the kernel {} would never be built, since {}",
                        kernels[0].second.place(), kernels[0].first,
                        file.is_universal ? "the repository is universal" : "[torch] is missing"),
                "give [torch] the binding's sources, and do not call the repository universal");
  }
  if (!file.backends.empty()) return file;
  for (const SourceGroup& kernel : file.kernels) {
    if (!contains(file.backends, kernel.backend)) file.backends.push_back(kernel.backend);
  }
  file.backends_place = kernels.empty() ? named.place() : kernels[0].second.place();
  return file;
}

void check_files(const BuildFile& file, const std::string& backend) {
  const std::string start = join_path(file.package_folder.text, "__init__.py");
  if (!file.obstacle && !is_file(join_path(file.folder, start))) {
    throw Error(
        sformat("{}: the package {} has no {}", file.package_folder.place, file.package, start),
        "add that file, or correct the name");
  }
  const auto check = [&](const SourceGroup& group) {
    for (const PlacedText& source : group.sources) {
      if (!status_of(join_path(file.folder, source.text)))
        throw mistake(source, "is not there", "a path is relative to the folder of this file");
      if (is_folder(join_path(file.folder, source.text)))
        throw mistake(source, "is a folder", "list each of its files");
    }
  };
  if (!file.is_universal) check(file.binding);
  for (const SourceGroup& kernel : file.kernels) {
    if (backend.empty() || kernel.backend == backend) check(kernel);
  }
}

}  // namespace kpack
