#pragma once

#include "gpu/known_libraries.hpp"
