#include "process/spawn.hpp"
