#include "gpu/needs.hpp"
