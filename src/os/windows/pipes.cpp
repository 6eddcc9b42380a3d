#include "os/windows/pipes.h"

#include <algorithm>
#include <array>
#include <list>

#include "os/system.h"
#include "os/windows/pending_io.h"
#include "os/windows/random_names.h"
#include "os/windows/this_user.h"

namespace holdfast {
namespace {

constexpr DWORD pipe_buffer_bytes = 65536;

/// Each caller takes an instance of the pipe, so this many can wait for a process that is busy.
constexpr std::size_t waiting_callers = 8;
constexpr Duration wait_for_an_instance = 2s;

std::wstring pipe_path(std::string_view name) { return LR"(\\.\pipe\)" + widen(name); }

/// The first instance fails if someone else has taken the name.
Handle new_pipe_instance(const std::wstring& path, bool is_first) {
  Handle pipe(CreateNamedPipeW(
      path.c_str(),
      PIPE_ACCESS_DUPLEX | FILE_FLAG_OVERLAPPED | (is_first ? FILE_FLAG_FIRST_PIPE_INSTANCE : 0),
      PIPE_TYPE_BYTE | PIPE_REJECT_REMOTE_CLIENTS, PIPE_UNLIMITED_INSTANCES, pipe_buffer_bytes,
      pipe_buffer_bytes, 0, for_this_user_only()));
  if (pipe) return pipe;
  note_failure();
  throw system_failure(Fault::unusable, "make a named pipe");
}

/// Whoever made the pipe may learn who has called, but may not act as that user.
Handle open_pipe(const std::wstring& path, DWORD flags) {
  return Handle(CreateFileW(path.c_str(), GENERIC_READ | GENERIC_WRITE, 0, nullptr, OPEN_EXISTING,
                            flags | SECURITY_SQOS_PRESENT | SECURITY_IDENTIFICATION, nullptr));
}

PipeToChild new_pipe_to_child(DWORD their_flags) {
  const std::wstring path = pipe_path("holdfast-" + random_letters(32));
  Handle ours = new_pipe_instance(path, /*is_first=*/true);
  Handle theirs = open_pipe(path, their_flags);
  if (theirs) return {channel_over(std::move(ours)), std::move(theirs)};
  note_failure();
  throw system_failure(Fault::unusable, "open a named pipe");
}

class PipeChannel final : public Channel {
public:
  explicit PipeChannel(Handle pipe) : pipe_(std::move(pipe)) {}

  std::optional<std::size_t> send(std::string_view bytes) override {
    const auto state = writing_.advance([&](OVERLAPPED* operation) {
      outgoing_ = bytes.substr(0, pipe_buffer_bytes / 2);
      return WriteFile(pipe_.get(), outgoing_.data(), static_cast<DWORD>(outgoing_.size()), nullptr,
                       operation);
    });
    if (state == PendingIo::State::failed) return std::nullopt;
    return state == PendingIo::State::done ? writing_.bytes() : 0;
  }

  void await_room(Duration longest) override { WaitForSingleObject(writing_.event(), as_timeout(longest)); }

  std::optional<std::string> receive() override {
    for (;;) {
      const auto state = reading_.advance([&](OVERLAPPED* operation) {
        return ReadFile(pipe_.get(), incoming_.data(), pipe_buffer_bytes, nullptr, operation);
      });
      if (state == PendingIo::State::failed) return std::nullopt;
      if (state == PendingIo::State::running) return "";
      // A program may write no bytes, and more may have come after that.
      if (reading_.bytes() > 0) return std::string(incoming_.data(), reading_.bytes());
    }
  }

  [[nodiscard]] WaitHandle handle() const override { return handle_of(reading_.event()); }

private:
  Handle pipe_;
  std::string outgoing_;
  std::array<char, pipe_buffer_bytes> incoming_{};
  PendingIo writing_{pipe_.get()};
  PendingIo reading_{pipe_.get()};
};

class PipeAddress final : public Address {
public:
  explicit PipeAddress(std::string_view name) : path_(pipe_path(name)) {
    while (instances_.size() < waiting_callers) instances_.emplace_back(path_, instances_.empty());
  }

  std::unique_ptr<Channel> accept() override {
    for (auto instance = instances_.begin(); instance != instances_.end();) {
      const auto state = instance->connecting.advance(
          [&](OVERLAPPED* operation) { return ConnectNamedPipe(instance->pipe.get(), operation); });
      if (state == PendingIo::State::running) {
        ++instance;
        continue;
      }
      // A caller that came before the wait began shows as a failure, so the pipe is asked who is there.
      Handle pipe = std::move(instance->pipe);
      instances_.emplace_back(path_, /*is_first=*/false);
      instance = instances_.erase(instance);
      if (ULONG caller = 0;
          GetNamedPipeClientProcessId(pipe.get(), &caller) != 0 && runs_as_this_user(caller))
        return channel_over(std::move(pipe));
    }
    return nullptr;
  }

  [[nodiscard]] std::vector<WaitHandle> handles() const override {
    std::vector<WaitHandle> events;
    for (const Instance& instance : instances_) events.push_back(handle_of(instance.connecting.event()));
    return events;
  }

  [[nodiscard]] std::vector<WaitHandle> anchors() const override {
    std::vector<WaitHandle> pipes;
    for (const Instance& instance : instances_) pipes.push_back(handle_of(instance.pipe.get()));
    return pipes;
  }

private:
  struct Instance {
    Instance(const std::wstring& path, bool is_first) : pipe(new_pipe_instance(path, is_first)) {}

    Handle pipe;
    PendingIo connecting{pipe.get()};
  };

  std::wstring path_;
  std::list<Instance> instances_;
};

}  // namespace

std::unique_ptr<Channel> channel_over(Handle pipe) { return std::make_unique<PipeChannel>(std::move(pipe)); }

PipeToChild new_pipe_to_helper() { return new_pipe_to_child(FILE_FLAG_OVERLAPPED); }

PipeToChild new_pipe_for_output() { return new_pipe_to_child(0); }

std::unique_ptr<Address> open_address(std::string_view name) { return std::make_unique<PipeAddress>(name); }

std::unique_ptr<Channel> call_address(std::string_view name) {
  const std::wstring path = pipe_path(name);
  Handle pipe = open_pipe(path, FILE_FLAG_OVERLAPPED);
  while (!pipe && GetLastError() == ERROR_PIPE_BUSY &&
         WaitNamedPipeW(path.c_str(), as_timeout(wait_for_an_instance)) != 0)
    pipe = open_pipe(path, FILE_FLAG_OVERLAPPED);
  // Anyone may make a pipe of any name. Its owner is checked, since its process may be dead by now.
  return pipe && is_owned_by_this_user(pipe) ? channel_over(std::move(pipe)) : nullptr;
}

}  // namespace holdfast
