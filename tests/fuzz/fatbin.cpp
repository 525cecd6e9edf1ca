// CUDA's fatbins, cubins and PTX.
#include "gpu/vendors/cuda_formats.hpp"
#include "support.hpp"

namespace kpack::fuzz {

void try_input(std::string_view input) {
  const Fd file = Fd::open(put("fatbin", input));
  FoundCode found;
  may_refuse([&] { read_fatbins(FilePart(file), found); });
  may_refuse([&] { search_for_fatbins(FilePart(file), found); });
  FileEdits edits;
  prune_fatbins(FilePart(file), {"sm_86", "gfx90a"}, edits);
  std::string pruned(input);
  edits.apply(0, pruned);
  std::uint64_t changed = 0;
  for (std::size_t at = 0; at < input.size(); ++at) {
    require(pruned[at] == input[at] || pruned[at] == 0, "pruning wrote something other than zeros");
    changed += pruned[at] != input[at] ? 1 : 0;
  }
  require(changed <= edits.blanked_bytes(), "pruning changed more than it counted");
  may_refuse([&] { read_cubin(input, found); });
  read_ptx(input, found);
}

}  // namespace kpack::fuzz
