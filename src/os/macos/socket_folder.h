// The folder in which this user's processes have the sockets that they listen on.
#pragma once

#include <string>

namespace holdfast {

/// It depends on nothing but the user, since the steps of a job need not agree on TMPDIR. It is short, since
/// a socket's path has at most 103 bytes. It is not in /tmp, which some jobs empty.
std::string socket_folder();

/// Whether it is a folder, and no link, that belongs to this user and is closed to all others.
bool is_private_folder(const std::string& path);

/// Creates the folder unless it is there. Throws if it is then not private.
void require_private_folder(const std::string& path);

}  // namespace holdfast
