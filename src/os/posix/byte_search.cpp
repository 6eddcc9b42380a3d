#include "os/byte_search.h"

#include <cstring>

namespace holdfast {

bool holds_bytes(std::string_view text, std::string_view part) {
  return !text.empty() && memmem(text.data(), text.size(), part.data(), part.size()) != nullptr;
}

}  // namespace holdfast
