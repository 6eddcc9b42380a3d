#pragma once

#include "os/posix/descriptor.h"

namespace holdfast {

/// Takes a socket that has just been made, or -1, and makes it non-blocking and close on exec. A send on
/// macOS waits for room in spite of MSG_DONTWAIT, unless the socket itself is non-blocking.
Descriptor own_socket(int number);

}  // namespace holdfast
