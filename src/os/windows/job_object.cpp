#include "os/windows/job_object.h"

#include <span>

#include "os/system.h"
#include "os/windows/console_events.h"

namespace holdfast {
namespace {

bool set_job_limits(const Handle& job, DWORD flags) {
  JOBOBJECT_EXTENDED_LIMIT_INFORMATION limits{.BasicLimitInformation = {.LimitFlags = flags}};
  return SetInformationJobObject(job.get(), JobObjectExtendedLimitInformation, &limits, sizeof limits) != 0;
}

}  // namespace

// It allows no breakaway, since the programs of Git's bash leave every job that does.
Handle new_job() {
  Handle job(CreateJobObjectW(nullptr, nullptr));
  if (job && set_job_limits(job, JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE)) return job;
  note_failure();
  throw system_failure(Fault::unusable, "make a job object for the command");
}

std::vector<int> processes_in(const Handle& job) {
  for (std::vector<JOBOBJECT_BASIC_PROCESS_ID_LIST> room(64);; room.resize(2 * room.size())) {
    JOBOBJECT_BASIC_PROCESS_ID_LIST* list = room.data();
    if (QueryInformationJobObject(job.get(), JobObjectBasicProcessIdList, list,
                                  static_cast<DWORD>(room.size() * sizeof *list), nullptr) != 0) {
      const std::span ids(&list->ProcessIdList[0], list->NumberOfProcessIdsInList);
      return {ids.begin(), ids.end()};
    }
    if (GetLastError() == ERROR_MORE_DATA) continue;
    // To give none would say that the work is gone.
    note_failure();
    throw system_failure(Fault::unusable, "list the command's processes");
  }
}

// A killed process may leave the job's list before it has let go of its files, so each is waited for.
void kill_job(const Handle& job) {
  // With a limit of no processes, none can start between the listing and the kill.
  set_job_limits(job, JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE | JOB_OBJECT_LIMIT_ACTIVE_PROCESS);
  for (std::vector<int> ids; !(ids = processes_in(job)).empty(); Sleep(1)) {
    std::vector<Handle> killed;
    for (const int id : ids) {
      Handle process(OpenProcess(SYNCHRONIZE | PROCESS_QUERY_LIMITED_INFORMATION, FALSE, id));
      // It may have ended, and its id may be another's by now.
      if (BOOL is_member = FALSE;
          IsProcessInJob(process.get(), job.get(), &is_member) != 0 && is_member != FALSE)
        killed.push_back(std::move(process));
    }
    TerminateJobObject(job.get(), exit_code_of(killing));
    for (const Handle& process : killed) WaitForSingleObject(process.get(), INFINITE);
  }
}

void spare_job(const Handle& job) { set_job_limits(job, 0); }

}  // namespace holdfast
