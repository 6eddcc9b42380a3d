#pragma once

#include "stores/sql/shared_connection.h"

namespace holdfast {

/// Advisory locks, on the keys that dblock uses. The name `advisory-key=N` stands for that key.
std::unique_ptr<ClassicProtocol> new_sql_classic(std::shared_ptr<const SqlServer> server,
                                                 std::shared_ptr<SharedConnection> connection,
                                                 const Runtime& runtime);

}  // namespace holdfast
