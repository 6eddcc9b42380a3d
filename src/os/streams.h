// Holdfast's stdout and stderr. Each is written by a task of its own, so that a reader which has stopped
// reading holds up no renewal and no signal. Any task may call these.
#pragma once

#include <string_view>
#include <system_error>

#include "base/event.h"
#include "base/time.h"

namespace holdfast {

enum class Stream { output, errors };

/// Returns once the bytes are written, or after a moment if the reader is behind. They then wait in memory.
void print(Stream stream, std::string_view bytes);

/// What the task of `print` calls. It blocks, and returns false on failure, with `errno` set.
bool write_directly(Stream stream, std::string_view bytes);

/// Waits until at most `backlog` bytes are unwritten, `deadline` comes, or one of `cancel` is set. False if
/// more are left. One task at a time waits for a stream.
bool drain(Stream stream, const Events& cancel, Instant deadline = never, std::size_t backlog = 0);

/// Why a write failed, if one has. Nothing is written to the stream after that.
std::error_code write_failure(Stream stream);

/// Whether the stream is a pipe that has bytes which its reader has not taken yet.
bool has_unread_bytes(Stream stream);

bool is_terminal(Stream stream);

/// Whether it is a terminal whose foreground this process is in.
bool is_own_terminal(Stream stream);

/// Lets go of stdin, stdout and stderr, so that whoever reads them sees their end.
void close_standard_streams();

}  // namespace holdfast
