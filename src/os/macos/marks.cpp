#include "os/macos/marks.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <unistd.h>

#include <array>
#include <cerrno>

#include "os/posix/kernel.h"
#include "os/system.h"

namespace holdfast {
namespace {

/// Scripts choose numbers up to 9, or round ones such as 200, and shells take theirs from 10 up and from 255
/// down. The first of these is clear of all that, and within the default limit of 256.
constexpr std::array<int, 2> lowest_numbers_for_mark{230, 10};

Descriptor moved_out_of_the_way(Descriptor descriptor) {
  for (const int lowest : lowest_numbers_for_mark) {
    if (Descriptor copy{fcntl(descriptor.get(), F_DUPFD_CLOEXEC, lowest)}) return copy;
  }
  return descriptor;
}

}  // namespace

// No other process has had this id at this time since the machine started.
Marks::Marks() : word_(fmt::format("[{}.{}]", getpid(), real_clock().now().time_since_epoch().count())) {
  Pipe pipe;
  fcntl(pipe.read_end.get(), F_SETFL, O_NONBLOCK);
  take_pipe(std::move(pipe.read_end), moved_out_of_the_way(std::move(pipe.write_end)));
}

Marks::Marks(const GuardPlan& plan) {
  MessageReader fields(plan.family);
  word_ = fields.text();
  Descriptor read_end(static_cast<int>(fields.number()));
  take_pipe(std::move(read_end), Descriptor(static_cast<int>(fields.number())));
}

void Marks::take_pipe(Descriptor read_end, Descriptor write_end) {
  read_end_ = std::move(read_end);
  write_end_ = std::move(write_end);
  number_ = write_end_.get();
  identity_ = pipe_at(getpid(), number_);
}

void Marks::add_to(GuardPlan& plan, std::vector<WaitHandle>& kept_open) const {
  plan.command.environment[variable] = environment(variable).value_or("") + word_;
  plan.inheritance.descriptors.push_back(number_);
  plan.family = {word_, field(read_end_.get()), field(number_)};
  kept_open.insert(kept_open.end(), {read_end_.handle(), write_end_.handle()});
}

bool Marks::are_on(pid_t id) const {
  if (pipe_is_open_in(id)) return true;
  const std::string entry = entry_starting_with(std::string(variable) + "=", starting_environment(id));
  return entry.find(word_) != entry.npos;
}

bool Marks::pipe_is_open_in(pid_t id) const { return identity_ && pipe_at(id, number_) == identity_; }

bool Marks::pipe_is_open() const {
  // Nothing is meant to be written to it. If something was, the pipe's end comes after that.
  constexpr std::size_t largest_pipe_buffer = 65536;
  const auto bytes = read_all(read_end_.get(), largest_pipe_buffer);
  return bytes ? bytes->size() > largest_pipe_buffer : errno == EAGAIN;
}

}  // namespace holdfast
