#include "base/user_input.hpp"
