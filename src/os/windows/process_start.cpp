#include "os/windows/process_start.h"

#include <algorithm>
#include <cerrno>

#include "base/text.h"
#include "os/paths.h"
#include "os/system.h"
#include "os/windows/console_events.h"
#include "os/windows/program_search.h"
#include "os/windows/text/command_lines.h"

namespace holdfast {
namespace {

struct ProgramAndLine {
  std::string program;
  std::string line;
};

std::optional<ProgramAndLine> program_and_line_of(const Command& command) {
  const auto program = find_program(command);
  errno = ENOENT;
  if (!program) return std::nullopt;
  std::vector<std::string> arguments = command.arguments;
  // cmd looks for its options in the whole line, so its own name must have no forward slash.
  arguments.front() = *program;
  if (is_batch_file(*program)) {
    const auto rest = windows::batch_line_of(arguments);
    errno = EINVAL;
    if (!rest) return std::nullopt;
    return ProgramAndLine{cmd_path(), "cmd.exe " + *rest};
  }
  if (command.written_arguments && to_lower(program_at(*program)) == "cmd")
    return ProgramAndLine{*program, windows::command_line_of({*program}) + " " + *command.written_arguments};
  if (is_cygwin_program(*program)) return ProgramAndLine{*program, windows::cygwin_line_of(arguments)};
  return ProgramAndLine{*program, windows::command_line_of(arguments)};
}

/// Windows wants the entries in order of their names.
std::wstring environment_block(const Command& command) {
  std::vector<std::string> entries = environment_entries();
  for (const auto& [name, value] : command.environment) {
    std::erase_if(entries, [&](const std::string& entry) { return entry_starts_with(entry, name + "="); });
    if (value) entries.push_back(name + "=" + *value);
  }
  std::ranges::stable_sort(entries, {}, [](const std::string& entry) {
    std::wstring name = widen(entry.substr(0, entry.find('=', 1)));
    CharUpperW(name.data());
    return name;
  });
  std::wstring block;
  for (const std::string& entry : entries) block.append(widen(entry)).push_back(L'\0');
  return block + L'\0';
}

/// Null if the stream is closed.
Handle inheritable_copy(HANDLE stream) {
  HANDLE copy = nullptr;
  if (stream != INVALID_HANDLE_VALUE)
    DuplicateHandle(GetCurrentProcess(), stream, GetCurrentProcess(), &copy, 0, TRUE, DUPLICATE_SAME_ACCESS);
  return Handle(copy);
}

/// The values that it is given must outlive it.
class StartAttributes {
public:
  StartAttributes() {
    constexpr DWORD most_attributes = 2;
    SIZE_T size = 0;
    InitializeProcThreadAttributeList(nullptr, most_attributes, 0, &size);
    room_.resize(size);
    InitializeProcThreadAttributeList(list(), most_attributes, 0, &size);
  }
  StartAttributes(const StartAttributes&) = delete;
  StartAttributes& operator=(const StartAttributes&) = delete;
  ~StartAttributes() { DeleteProcThreadAttributeList(list()); }

  LPPROC_THREAD_ATTRIBUTE_LIST list() { return reinterpret_cast<LPPROC_THREAD_ATTRIBUTE_LIST>(room_.data()); }

  bool add(DWORD_PTR attribute, std::vector<HANDLE>& handles) {
    return handles.empty() ||
           UpdateProcThreadAttribute(list(), 0, attribute, static_cast<void*>(handles.data()),
                                     handles.size() * sizeof(HANDLE), nullptr, nullptr) != 0 ||
           note_failure();
  }

private:
  std::vector<char> room_;
};

}  // namespace

std::optional<StartedProcess> start_process(const Command& command, const ProcessPlan& plan) {
  const auto start = plan.executable
                         ? ProgramAndLine{*plan.executable, windows::command_line_of(command.arguments)}
                         : program_and_line_of(command);
  if (!start) return std::nullopt;

  const std::array streams{inheritable_copy(plan.streams[0]), inheritable_copy(plan.streams[1]),
                           inheritable_copy(plan.streams[2])};
  std::vector<HANDLE> inherited;
  for (const Handle& stream : streams) {
    if (stream) inherited.push_back(stream.get());
  }
  for (HANDLE handle : plan.inherited) {
    // One that is closed, or is listed twice, would fail the start.
    if (std::ranges::count(inherited, handle) == 0 &&
        SetHandleInformation(handle, HANDLE_FLAG_INHERIT, HANDLE_FLAG_INHERIT) != 0)
      inherited.push_back(handle);
  }
  std::vector<HANDLE> jobs(plan.job != nullptr ? 1 : 0, plan.job);
  StartAttributes attributes;
  if (!attributes.add(PROC_THREAD_ATTRIBUTE_HANDLE_LIST, inherited) ||
      !attributes.add(PROC_THREAD_ATTRIBUTE_JOB_LIST, jobs))
    return std::nullopt;

  STARTUPINFOEXW startup{.StartupInfo = {.cb = sizeof startup,
                                         .dwFlags = STARTF_USESTDHANDLES,
                                         .hStdInput = streams[0].get(),
                                         .hStdOutput = streams[1].get(),
                                         .hStdError = streams[2].get()},
                         .lpAttributeList = attributes.list()};
  const std::wstring program = widen(start->program);
  const std::wstring directory = widen(command.directory.value_or(""));
  std::wstring line = widen(start->line);
  std::wstring variables = environment_block(command);
  PROCESS_INFORMATION started{};
  if (CreateProcessW(program.c_str(), line.data(), nullptr, nullptr, inherited.empty() ? FALSE : TRUE,
                     plan.flags | CREATE_UNICODE_ENVIRONMENT | EXTENDED_STARTUPINFO_PRESENT, variables.data(),
                     directory.empty() ? nullptr : directory.c_str(), &startup.StartupInfo, &started) == 0) {
    note_failure();
    return std::nullopt;
  }
  CloseHandle(started.hThread);
  return StartedProcess{Handle(started.hProcess), static_cast<int>(started.dwProcessId)};
}

int exit_code_of(const StartedProcess& process) {
  DWORD code = 1;
  GetExitCodeProcess(process.handle.get(), &code);
  return code == STATUS_CONTROL_C_EXIT ? exit_code_of(ctrl_c) : static_cast<int>(code);
}

}  // namespace holdfast
