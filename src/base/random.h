#pragma once

#include <cstdint>
#include <string>

#include "base/time.h"

namespace holdfast {

class Random {
public:
  virtual ~Random() = default;

  virtual std::uint64_t next() = 0;

  /// A version 4 UUID, in lower case.
  std::string uuid();

  /// Uniform from zero to `limit`.
  Duration up_to(Duration limit);
};

}  // namespace holdfast
