#include "elf/system_libraries.hpp"
