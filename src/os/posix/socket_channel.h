#pragma once

#include <memory>

#include "os/channel.h"
#include "os/posix/descriptor.h"

namespace holdfast {

/// For a local stream socket that is connected.
std::unique_ptr<Channel> channel_over(Descriptor socket);

}  // namespace holdfast
