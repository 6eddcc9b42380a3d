// What Holdfast does to the sockets that libcurl and the SQL client libraries open and own.
#pragma once

#include <cstdint>

#include "base/event.h"
#include "base/time.h"

namespace holdfast {

/// A socket, by the number that its library gives for it. Only `os/` knows what the number means.
enum class SocketHandle : std::intptr_t {};

enum class SocketReady { to_read, to_write, to_read_or_write };

/// Waits until `socket` is ready or has an error. Returns false if the deadline came first.
bool wait_for_socket(SocketHandle socket, SocketReady wanted, Instant deadline);

/// The handle with which an `Event` wakes its sleeper when `socket` has something to read.
WaitHandle wait_handle_of(SocketHandle socket);

/// Keeps the programs that this process starts from inheriting `socket`.
void keep_socket_from_children(SocketHandle socket);

void make_socket_non_blocking(SocketHandle socket);

/// Shortens the keepalive timers, which by default take hours to notice that a peer has vanished.
void hasten_keepalives(SocketHandle socket);

/// Ends the connection, so that no later read or write can block. The library still has to close the socket.
void shut_down_socket(SocketHandle socket);

}  // namespace holdfast
