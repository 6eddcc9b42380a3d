#include "os/streams.h"

#include <fcntl.h>
#include <io.h>

#include <array>

#include "base/text.h"
#include "os/windows/open_file.h"

namespace holdfast {
namespace {

HANDLE standard_handle(Stream stream) {
  return GetStdHandle(stream == Stream::output ? STD_OUTPUT_HANDLE : STD_ERROR_HANDLE);
}

/// Where the last character starts, if some of its bytes are still to come.
std::size_t end_of_whole_characters(std::string_view text) {
  for (std::size_t back = 1; back <= std::min<std::size_t>(text.size(), 3); ++back) {
    const std::size_t start = text.size() - back;
    if (static_cast<unsigned char>(text[start]) >= 0xC0)
      return is_utf8(text.substr(start)) ? text.size() : start;
  }
  return text.size();
}

/// A console would take bytes to be in its own code page.
bool write_to_console(Stream stream, std::string_view bytes) {
  static auto* const unfinished = new std::array<std::string, 2>;
  std::string& text = unfinished->at(static_cast<std::size_t>(stream)).append(bytes);
  const std::size_t whole = end_of_whole_characters(text);
  const std::wstring wide = widen(std::string_view(text).substr(0, whole));
  text.erase(0, whole);
  DWORD written = 0;
  return WriteConsoleW(standard_handle(stream), wide.data(), static_cast<DWORD>(wide.size()), &written,
                       nullptr) != 0 ||
         note_failure();
}

}  // namespace

bool write_directly(Stream stream, std::string_view bytes) {
  return is_terminal(stream) ? write_to_console(stream, bytes) : write_all(standard_handle(stream), bytes);
}

// The end of a pipe that is written to cannot be asked.
bool has_unread_bytes(Stream /*stream*/) { return false; }

bool is_terminal(Stream stream) {
  DWORD mode = 0;
  if (GetConsoleMode(standard_handle(stream), &mode) == 0) return false;
  // Whoever asks may go on to write colours, which an older console shows as text unless it is told.
  SetConsoleMode(standard_handle(stream), mode | ENABLE_VIRTUAL_TERMINAL_PROCESSING);
  return true;
}

bool is_own_terminal(Stream stream) { return is_terminal(stream); }

void close_standard_streams() {
  const int nothing = _open("NUL", _O_RDWR | _O_NOINHERIT);
  for (int number = 0; const DWORD stream : {STD_INPUT_HANDLE, STD_OUTPUT_HANDLE, STD_ERROR_HANDLE}) {
    // Closing would wait for a write that a reader holds up.
    CancelIoEx(GetStdHandle(stream), nullptr);
    _dup2(nothing, number);
    SetStdHandle(stream, system_handle_of(WaitHandle{_get_osfhandle(number++)}));
  }
}

}  // namespace holdfast
