#pragma once

#include <memory>

#include "lock/record_store.h"
#include "stores/git/client.h"

namespace holdfast::git {

/// Each record is a ref, whose id is its version. A push names the id that it replaces, and that is the
/// compare-and-swap.
std::unique_ptr<RecordStore> records_in(Client client, const Runtime& runtime);

}  // namespace holdfast::git
