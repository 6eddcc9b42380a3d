#include "os/windows/console.h"

#include <vector>

#include "os/windows/win32.h"

namespace holdfast {

bool has_terminal() {
  for (const DWORD stream : {STD_INPUT_HANDLE, STD_OUTPUT_HANDLE, STD_ERROR_HANDLE}) {
    if (DWORD mode = 0; GetConsoleMode(GetStdHandle(stream), &mode) != 0) return true;
  }
  // A program such as ssh asks for a password there, wherever its streams lead.
  return GetConsoleWindow() != nullptr;
}

std::set<int> processes_on_console() {
  for (std::vector<DWORD> ids(64);;) {
    const DWORD count = GetConsoleProcessList(ids.data(), static_cast<DWORD>(ids.size()));
    const bool fits = count <= ids.size();
    ids.resize(count);
    if (fits) return {ids.begin(), ids.end()};
  }
}

void join_console_of(int process) {
  SetConsoleCtrlHandler(nullptr, TRUE);
  // Attaching drops every handler, so this one comes afterwards.
  if (AttachConsole(process) != 0) SetConsoleCtrlHandler([](DWORD /*event*/) { return TRUE; }, TRUE);
}

}  // namespace holdfast
