#pragma once

#include <string>

#include "support/scratch_dir.h"

namespace holdfast::testing {

/// A self-signed certificate for 127.0.0.1, in a hashed folder, under the names that MinIO looks for.
struct SelfSigned {
  SelfSigned();

  ScratchDir folder;
  std::string file = folder / "public.crt";
};

}  // namespace holdfast::testing
