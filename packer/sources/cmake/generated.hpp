#include "sources/cmake/building.hpp"
