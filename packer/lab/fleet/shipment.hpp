#include "lab/fleet/fleet.hpp"
