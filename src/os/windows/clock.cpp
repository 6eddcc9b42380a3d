#include <algorithm>
#include <chrono>

#include "os/system.h"
#include "os/windows/win32.h"

namespace holdfast {
namespace {

/// A wait's own timer stands still while the machine sleeps.
constexpr Duration longest_stretch = 1s;

/// One wait takes only so many handles. The rest are looked at this often.
constexpr Duration stretch_with_too_many_handles = 15ms;

/// While it lives, its event is signalled when one of its sockets has something to read or is closed.
class SocketWatch {
public:
  SocketWatch() = default;
  SocketWatch(const SocketWatch&) = delete;
  SocketWatch& operator=(const SocketWatch&) = delete;
  ~SocketWatch() {
    for (const SOCKET socket : sockets_) WSAEventSelect(socket, nullptr, 0);
  }

  HANDLE add(SOCKET socket) {
    if (!event_) event_ = new_event();
    sockets_.push_back(socket);
    WSAEventSelect(socket, event_.get(), FD_READ | FD_CLOSE);
    return event_.get();
  }

private:
  Handle event_;
  std::vector<SOCKET> sockets_;
};

void wait_for_any(const std::vector<WaitHandle>& handles, Duration longest) {
  SocketWatch sockets;
  std::vector<HANDLE> watched;
  for (const WaitHandle handle : handles) {
    HANDLE object = system_handle_of(handle);
    if (is_socket(handle)) object = sockets.add(reinterpret_cast<SOCKET>(object));
    // A handle that comes twice would fail the wait.
    if (std::ranges::count(watched, object) == 0) watched.push_back(object);
  }
  if (watched.empty()) return Sleep(as_timeout(longest));
  if (watched.size() > MAXIMUM_WAIT_OBJECTS) {
    watched.resize(MAXIMUM_WAIT_OBJECTS);
    longest = std::min(longest, stretch_with_too_many_handles);
  }
  WaitForMultipleObjects(static_cast<DWORD>(watched.size()), watched.data(), FALSE, as_timeout(longest));
}

class RealClock final : public Clock {
public:
  // This is the performance counter, which goes on while the machine sleeps.
  Instant now() override { return std::chrono::floor<Duration>(std::chrono::steady_clock::now()); }
  WallTime wall() override { return std::chrono::floor<Duration>(std::chrono::system_clock::now()); }

  void sleep_until(Instant until, const Events& events) override {
    while (!any_set(events) && now() < until)
      wait_for_any(handles_of(events), std::clamp<Duration>(until - now(), 0s, longest_stretch));
  }
};

}  // namespace

// It is never destroyed, since tasks may still use it during exit.
Clock& real_clock() {
  static auto* const clock = new RealClock;
  return *clock;
}

}  // namespace holdfast
