#include "gpu/known_libraries.hpp"
