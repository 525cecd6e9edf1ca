#include "sources/ctest/ctest_import.hpp"
