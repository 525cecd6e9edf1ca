#include "host/host_check.hpp"
