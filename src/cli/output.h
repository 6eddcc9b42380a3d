#pragma once

#include <optional>

#include "base/error.h"
#include "base/event.h"

namespace holdfast {

/// Waits until all that was printed has been written to stdout, or one of `cancel` is set. Gives the error
/// if some was lost. A reader that has left, such as `head`, has had all that it wants, so that counts only
/// if `reader_must_stay`.
std::optional<Error> output_failure(const Events& cancel, bool reader_must_stay = false);

}  // namespace holdfast
