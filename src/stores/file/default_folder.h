#pragma once

#include <string>

namespace holdfast {

/// The folder that the CLI uses when it is given no store, as a URL.
std::string default_local_url();

}  // namespace holdfast
