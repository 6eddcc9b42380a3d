#include "os/byte_search.h"

namespace holdfast {

// Windows has no search of its own.
bool holds_bytes(std::string_view text, std::string_view part) {
  return !text.empty() && text.find(part) != std::string_view::npos;
}

}  // namespace holdfast
