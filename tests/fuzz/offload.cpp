// Clang's offload bundles, plain and compressed, and AMD's code objects.
#include "gpu/vendors/hip_formats.hpp"
#include "support.hpp"

namespace kpack::fuzz {

void try_input(std::string_view input) {
  const Fd file = Fd::open(put("offload", input));
  FoundCode found;
  may_refuse([&] { read_offload_bundles(FilePart(file), found); });
  FileEdits edits;
  may_refuse([&] { prune_offload_bundles(FilePart(file), {"sm_86", "gfx1100"}, edits); });
  std::string pruned(input);
  edits.apply(0, pruned);
  require(edits.blanked_bytes() > 0 || pruned == input, "pruning changed what it did not count");
  read_code_object(input, found);
}

}  // namespace kpack::fuzz
