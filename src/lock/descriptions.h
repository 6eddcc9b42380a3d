// Holders, waiters, evictions and freezes in words. Each result is one printable line.
#pragma once

#include <string>

#include "lock/status.h"

namespace holdfast {

/// Who it is, and for which owner.
std::string describe(const Party& party);

/// The same, with its priority unless that is 0, and with its sequence.
std::string describe_with_rank(const Party& party);

/// A clause for a message: who gave the order, and why.
std::string describe(const Eviction& eviction);

/// A clause that follows "is": who froze the lock, until when, and why.
std::string describe(const Freeze& freeze, StoreTime now);

/// A clause that follows "was": who lifted the freeze, when, and why.
std::string describe(const Thaw& thaw);

/// `sequence 12 of the group "shop"`.
std::string describe(const Sequence& sequence);

}  // namespace holdfast
