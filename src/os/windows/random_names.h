#pragma once

#include <cstdint>
#include <string>

namespace holdfast {

std::uint64_t random_bits();

/// Lower-case letters and digits, since names ignore letter case.
std::string random_letters(std::size_t count);

}  // namespace holdfast
