#pragma once

#include <functional>
#include <memory>
#include <string>

#include "stores/sql/connection.h"

namespace holdfast {

/// Calls `connect` on a thread that is left behind at the deadline, since both client libraries block while
/// they look up a host. So `connect` must own all that it uses.
std::unique_ptr<SqlConnection> connect_within(const std::string& label, Deadline deadline,
                                              std::function<std::unique_ptr<SqlConnection>()> connect);

/// Whether such a thread is still at work. It would crash if `exit` tore its libraries down.
bool is_a_login_left_behind();

}  // namespace holdfast
