#include "os/self.h"

#include <cstdlib>

#include "base/text.h"
#include "os/process_table.h"
#include "os/streams.h"
#include "os/system.h"
#include "os/windows/console.h"
#include "os/windows/console_events.h"
#include "os/windows/pipes.h"
#include "os/windows/process_start.h"

namespace holdfast {
namespace {

constexpr Duration printing_after_an_interrupt = 1s;

/// A helper reads its plan as soon as it runs, so this is reached only if it is frozen.
constexpr Duration plan_timeout = 1min;

constexpr int unusable_system = 78;

bool drain_both_streams(Instant deadline) {
  drain(Stream::errors, {}, deadline);
  return drain(Stream::output, {}, deadline);
}

/// A helper with no console misses the Ctrl-C that cancels a step. A command's guard needs one for its
/// command.
DWORD console_flags_for(const HelperPlan& plan) {
  if (plan.detached) return DETACHED_PROCESS;
  return has_terminal() ? CREATE_NEW_PROCESS_GROUP : CREATE_NO_WINDOW;
}

}  // namespace

struct Helper::Process {
  Handle handle;
  /// They are made here, so that an interrupt waits for a helper that has no `Interrupts` yet.
  std::vector<Handle> interrupt_events;
};

void prepare_process() {
  // The manifest asks for this. Arguments, variables and the libraries' paths would all be mangled without
  // it.
  if (GetACP() == CP_UTF8) return;
  write_directly(Stream::errors,
                 "holdfast: This version of Windows cannot give a program its arguments as UTF-8.\n"
                 "  Use Windows 10 1903, Windows Server 2022 or later.\n");
  std::_Exit(unusable_system);
}

// A write to a broken pipe ends no process here.
void stop_ignoring_broken_pipes() {}

bool finish_printing() {
  return drain_both_streams(was_ever_interrupted() ? real_clock().now() + printing_after_an_interrupt
                                                   : never);
}

// A shell here has had the Ctrl-C itself, and does not ask how the program ended.
void end_by_ctrl_c_if_so(int /*exit_code*/) {}

void exit_at_once(int exit_code) {
  drain_both_streams(real_clock().now() + printing_after_an_interrupt);
  std::_Exit(exit_code);
}

Helper Helper::start(const HelperPlan& plan) {
  PipeToChild pipe = new_pipe_to_helper();
  const auto own_executable = [](wchar_t* room, DWORD size) {
    return GetModuleFileNameW(nullptr, room, size);
  };
  ProcessPlan how{.inherited = {pipe.theirs.get()},
                  .flags = console_flags_for(plan),
                  .executable = narrow(filled_text(own_executable))};
  for (const WaitHandle handle : plan.kept_open) how.inherited.push_back(system_handle_of(handle));
  const std::string number = field(static_cast<std::int64_t>(handle_of(pipe.theirs.get())));
  auto started = start_process({{plan.name, std::string(helper_mark), plan.role, number}}, how);
  if (!started) {
    throw system_failure(Fault::unusable, "start a second process of Holdfast",
                         "Check that the executable is still there, and that no virus scanner blocks it.");
  }
  pipe.theirs = Handle();

  Helper helper(started->id, Connection(std::move(pipe.ours)));
  helper.process_ = std::make_shared<Process>(Process{std::move(started->handle)});
  for (const Interrupt kind : all_interrupts)
    helper.process_->interrupt_events.push_back(new_event(interrupt_event_name(helper.id_, kind).c_str()));
  helper.connection_.send(plan.details, real_clock().now() + plan_timeout);
  return helper;
}

void Helper::pass_on(Interrupt interrupt) const { send_interrupt(id_, interrupt); }

// Only a debugger suspends a process here.
void Helper::resume() const {}

void Helper::wait_for_exit() const { WaitForSingleObject(process_->handle.get(), INFINITE); }

std::optional<Assignment> take_assignment(const std::vector<std::string>& arguments) {
  if (arguments.size() != 4 || arguments[1] != helper_mark) return std::nullopt;
  HANDLE pipe = system_handle_of(WaitHandle{parse_integer(arguments[3]).value_or(0)});
  if (GetFileType(pipe) != FILE_TYPE_PIPE) return std::nullopt;
  // The runner kills a step's tree by the ids of parents alone. While this handle is open, no process of a
  // later step can be given the id of this one's parent, and so be taken for it.
  OpenProcess(SYNCHRONIZE, FALSE, parent_process_id());
  Connection starter(channel_over(Handle(pipe)));
  auto plan = starter.receive_by(never);
  if (!plan) std::_Exit(EXIT_FAILURE);
  return Assignment{arguments[2], MessageReader(std::move(*plan)), std::move(starter)};
}

}  // namespace holdfast
