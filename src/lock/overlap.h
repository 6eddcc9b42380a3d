#pragma once

#include <functional>
#include <vector>

#include "base/runtime.h"

namespace holdfast {

/// The names of one call are numbered from 0, and dealt out in turn to `connections` connections.
inline std::size_t connection_of(std::size_t name, std::size_t connections) { return name % connections; }

/// Calls `work` for each of `names`: in that order on each connection, and on all connections at once.
///
/// An `Error` for one name holds up no other, and is thrown at the end. A transient one is preferred, so that
/// the caller tries again. From `give_up` on, an `Error` ends its connection's work, since the store may
/// hang.
void overlap(const Runtime& runtime, std::size_t connections, const std::vector<std::size_t>& names,
             const std::function<void(std::size_t)>& work, Instant give_up = never);

/// 0, 1, and so on.
std::vector<std::size_t> first_numbers(std::size_t count);

}  // namespace holdfast
