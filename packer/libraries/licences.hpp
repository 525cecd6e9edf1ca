#include "libraries/libraries.hpp"
