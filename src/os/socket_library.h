#pragma once

#include <functional>

namespace holdfast {

/// Calls `start`, which initialises a client library that makes the process ignore writes to closed sockets.
/// The programs that this process starts would inherit that setting, so it is undone. Such a write then still
/// fails with an error, and does not end the process.
void start_socket_library(const std::function<void()>& start);

}  // namespace holdfast
