#include "prepare/program_plan.hpp"

#include "base/bytes.hpp"
#include "base/format.hpp"
#include "base/path.hpp"
#include "bundle/layout.hpp"
#include "host/requirements.hpp"
#include "loader/plan.hpp"

namespace kpack {
namespace {

using loader::Tag;

class PlanWriter {
 public:
  PlanWriter(const Entry& program, const std::string& tree)
      : program_folder_(parent_of(program.path)), tree_(tree) {
    append_text(bytes_, locate(layout::shim));
  }

  void add(Tag tag, std::string_view value) { add(tag, {}, value); }

  void add(Tag tag, std::string_view key, std::string_view value) {
    append(bytes_, tag);
    append_text(bytes_, key);
    append_text(bytes_, value);
  }

  // Each run has a new folder, so a file in that folder is given relative to the program.
  [[nodiscard]] std::string locate(std::string_view entry) const {
    return layout::is_per_run(entry) ? relative_path(entry, program_folder_)
                                     : join_path(tree_, entry);
  }

  [[nodiscard]] const std::string& bytes() const { return bytes_; }

 private:
  std::string program_folder_;
  const std::string& tree_;
  std::string bytes_;
};

Tag tag_for(Binding::Match match) {
  if (match == Binding::Match::ending) return Tag::ending;
  return match == Binding::Match::by_search ? Tag::searched_name : Tag::name;
}

void add_bindings(PlanWriter& plan, const LibrarySet& set, const LibraryChoice& choice) {
  for (const Binding& binding : set.bindings) {
    const auto on_host = choice.from_host.find(binding.path);
    const std::string path =
        on_host != choice.from_host.end() ? on_host->second : plan.locate(binding.path);
    if (path.empty()) continue;
    if (!binding.requester.empty()) plan.add(Tag::requester, plan.locate(binding.requester));
    plan.add(tag_for(binding.match), binding.name, path);
    // A program may open a library by its path on the build machine. The packer binds those paths
    // for most libraries, but not for a library that is chosen here, on the host.
    const bool chosen_here = binding.group != Binding::Group::ordinary || !binding.version.empty();
    if (chosen_here && is_within(binding.path, layout::system)) {
      plan.add(Tag::name, "/" + layout::inner_path(binding.path), path);
    }
  }
}

void add_locales(PlanWriter& plan, const LibrarySet& set, const LibraryChoice& choice) {
  plan.add(Tag::name, loader::preload_name, plan.locate(layout::preload));
  plan.add(choice.host_glibc ? Tag::spare_locales : Tag::locales, plan.locate(layout::locales));
  if (!choice.host_glibc && !set.gconv.empty()) plan.add(Tag::gconv, plan.locate(set.gconv));
}

}  // namespace

ProgramEdit edit_for_program(const Entry& program, const LibrarySet& set, const Host& host,
                             const CachePaths& cache) {
  const LibraryChoice choice = choose_libraries(set, host);

  PlanWriter plan(program, cache.tree);
  plan.add(Tag::runs, cache.runs + "/");
  plan.add(Tag::loader, choice.host_glibc ? host.loader : plan.locate(set.loader));
  plan.add(Tag::audit_module, plan.locate(layout::audit_module));
  Strings folders = host.toolkit_folders;
  folders.insert(folders.end(), host.library_folders.begin(), host.library_folders.end());
  plan.add(Tag::search_path, join(folders, ":"));
  plan.add(Tag::host_folders, join(host.library_folders, ":"));
  plan.add(Tag::tls_bytes, std::to_string(set.tls_bytes));
  if (set.tls_alignment > 0) plan.add(Tag::tls_alignment, std::to_string(set.tls_alignment));
  add_bindings(plan, set, choice);
  for (const auto& [name, library] : host.toolkit) plan.add(Tag::searched_name, name, library.path);
  if (layout::is_interpreter(program.path)) plan.add(Tag::python, "");
  for (const auto& [name, path] : set.left_out) plan.add(Tag::left_out, name, path);
  if (set.uses_locales) {
    add_locales(plan, set, choice);
    // ASan aborts unless its runtime is the first library.
    plan.add(Tag::preloads, trim(set.sanitizer + " " + loader::preload_name));
  }
  // From glibc 2.41 on, dlopen refuses such a library unless the program asked for such a stack.
  const bool executable_stack = set.needs_executable_stack && choice.host_glibc;
  if (executable_stack) plan.add(Tag::executable_stack, "");
  return {plan.bytes(), executable_stack};
}

}  // namespace kpack
