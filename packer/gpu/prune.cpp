#include "gpu/prune.hpp"

#include "base/files.hpp"
#include "base/format.hpp"
#include "gpu/inventory.hpp"
#include "gpu/known_libraries.hpp"

namespace kpack {
namespace {

// A compiler or a profiler may use its code for any architecture, whatever the GPU. Damaged code
// has no parts.
bool may_be_pruned(const Item& item, const DeviceCode& code, const ElfFiles& elf_files) {
  if (!code.of_vendor || code.parts.empty() || item.entry.kind != EntryKind::library) return false;
  const ToolkitLibrary* library = toolkit_library(elf_files.read(item.source.path).soname);
  return library == nullptr || library->needs_gpu;
}

FileEdits edits_for(const std::string& path, const Strings& architectures, const Logger& warn) {
  try {
    return prune_device_code(path, architectures);
  } catch (const Error& error) {
    if (error.error_number() != 0) {
      throw Error(sformat("cannot prune {}: {}", shown_path(path), error.what()),
                  "set TMPDIR to a folder with more room, or pack without --prune");
    }
    warn(sformat("cannot prune {}: {}; it is packed as it is", shown_path(path), error.what()));
    return {};
  }
}

}  // namespace

PrunedLibraries prune_libraries(const Options& options, const Sources& sources, const GpuInfo& gpu,
                                const Diagnostics& diagnostics) {
  if (!options.prune) return {};
  PrunedLibraries pruned;
  for (const auto& [entry, code] : gpu.facts.code) {
    const Item& item = *gpu.files.find(entry);
    if (!may_be_pruned(item, code, *sources.elf_files)) continue;
    FileEdits edits = edits_for(item.source.path, options.architectures, diagnostics.warn);
    if (edits.blanked_bytes() > 0) pruned[entry] = std::make_shared<FileEdits>(std::move(edits));
  }
  if (pruned.empty()) {
    diagnostics.warn(
        "--prune found nothing to blank in a vendor's library, so all that it does is to make the "
        "bundle refuse other GPUs");
  }
  return pruned;
}

}  // namespace kpack
