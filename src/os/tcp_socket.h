#pragma once

#include "base/time.h"

namespace holdfast {

/// Waits until `socket` has one of poll's `events`, or an error. False if the deadline came first.
bool wait_for_socket(int socket, short events, Deadline deadline);

/// Makes a client library's socket non-blocking, closed on exec, and quick to notice a peer that vanished.
void tame_socket(int socket);

}  // namespace holdfast
