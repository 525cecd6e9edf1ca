#pragma once

#include "gpu/architecture.hpp"
