#include "bundle/unpack.hpp"
