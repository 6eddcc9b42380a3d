#pragma once

#include <memory>

#include "lock/classic_protocol.h"
#include "stores/dynamodb/client.h"

namespace holdfast {

/// dynalock's lock: the item `{id: name, lock_owner, expires}`, which is free once `expires` has passed.
std::unique_ptr<ClassicProtocol> new_dynamodb_classic(std::shared_ptr<DynamoClient> client,
                                                      const Runtime& runtime);

}  // namespace holdfast
