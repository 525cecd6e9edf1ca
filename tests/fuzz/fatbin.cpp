// CUDA's fatbins, cubins and PTX.
#include "gpu/vendors/cuda_formats.hpp"
#include "support.hpp"

namespace kpack::fuzz {

void try_input(std::string_view input) {
  const Fd file = Fd::open(put("fatbin", input));
  FoundCode found;
  may_refuse([&] { read_fatbins(FilePart(file), found); });
  may_refuse([&] { search_for_fatbins(FilePart(file), found); });
  may_refuse([&] { read_cubin(input, found); });
  read_ptx(input, found);
}

}  // namespace kpack::fuzz
