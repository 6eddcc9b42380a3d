#pragma once

#include <functional>
#include <memory>
#include <string>

#include "stores/sql/connection.h"

namespace holdfast {

/// Calls `connect` on a thread that is left behind at the deadline, since both client libraries block while
/// they look up a host. So `connect` must own all that it uses.
std::unique_ptr<SqlConnection> connect_within(const std::string& label, Instant deadline,
                                              std::function<std::unique_ptr<SqlConnection>()> connect);

/// Whether a thread that `connect_within` left behind is still running. If so, end the process without
/// `exit`, which would shut down libraries that the thread is using.
bool is_a_login_left_behind();

}  // namespace holdfast
