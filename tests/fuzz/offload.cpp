// Clang's offload bundles, plain and compressed, and AMD's code objects.
#include "gpu/vendors/hip_formats.hpp"
#include "support.hpp"

namespace kpack::fuzz {

void try_input(std::string_view input) {
  const Fd file = Fd::open(put("offload", input));
  FoundCode found;
  may_refuse([&] { read_offload_bundles(FilePart(file), found); });
  read_code_object(input, found);
}

}  // namespace kpack::fuzz
