#include "sources/kernel_repository/texts.hpp"

namespace kpack::texts {

const std::string_view ask_torch =
#include <ask_torch.py.inc>
    ;
const std::string_view built_kernel_plugin =
#include <kpack_built_kernel.py.inc>
    ;
const std::string_view registration_header =
#include <registration.h.inc>
    ;
const std::string_view run_hipify =
#include <run_hipify.py.inc>
    ;

}  // namespace kpack::texts
