// Where a system keeps the authorities whose certificates it accepts.
#pragma once

#include <functional>
#include <optional>
#include <string>

namespace holdfast {

/// A folder that may have them in OpenSSL's hashed form.
std::optional<std::string> system_roots_folder();

/// A file of them in PEM form. `spare_bundle` gives another such file, if there is one, for a system that may
/// lack the public authorities.
std::optional<std::string> system_roots_bundle(
    const std::function<std::optional<std::string>()>& spare_bundle);

}  // namespace holdfast
