#pragma once

#include <istream>

long sum_of(std::istream& numbers);
