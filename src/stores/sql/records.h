#pragma once

#include "stores/sql/shared_connection.h"

namespace holdfast {

/// Records as the rows of one table, which the first write creates. Until then every record reads as absent.
/// Each call is one statement, so any pooler may stand between.
std::unique_ptr<RecordStore> new_sql_records(std::shared_ptr<const SqlServer> server,
                                             std::shared_ptr<SharedConnection> connection,
                                             const Runtime& runtime);

}  // namespace holdfast
