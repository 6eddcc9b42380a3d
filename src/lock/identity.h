#pragma once

#include <string>

namespace holdfast {

/// Who holds or waits, as shown to others. Any part may be empty, and none of it can be trusted.
struct Identity {
  std::string context;
  std::string link;
  std::string actor;
  std::string host;

  bool operator==(const Identity&) const = default;
};

/// One printable line: `deploy #41 (ana on runner-3) https://...`.
std::string describe(const Identity& identity);

}  // namespace holdfast
