#pragma once

#include "stores/sql_server.h"

namespace holdfast {

/// Advisory locks, on the keys that dblock uses. To `inspect` and `evict`, the name `advisory-key=N` stands
/// for that key.
std::unique_ptr<ClassicStore> new_sql_classic(std::shared_ptr<const SqlServer> server,
                                              const Runtime& runtime);

}  // namespace holdfast
