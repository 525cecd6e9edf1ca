#include "options/options.hpp"
