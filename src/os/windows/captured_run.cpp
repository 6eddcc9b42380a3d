#include "os/captured_run.h"

#include "os/system.h"
#include "os/windows/job_object.h"
#include "os/windows/open_file.h"
#include "os/windows/pipes.h"
#include "os/windows/process_start.h"

namespace holdfast {
namespace {

constexpr std::size_t most_captured_bytes = 65536;
constexpr DWORD input_buffer_bytes = 8192;

/// It is set whenever more has come, so that an endless stream cannot keep the caller from its deadline.
class CapturedStream final : public Event {
public:
  explicit CapturedStream(std::string& text) : text_(text) {}

  [[nodiscard]] HANDLE write_end() const { return pipe_.theirs.get(); }

  bool is_set() override {
    const std::string bytes = pipe_.ours->receive().value_or("");
    if (text_.size() < most_captured_bytes) text_ += bytes;
    return !bytes.empty();
  }
  [[nodiscard]] std::vector<WaitHandle> handles() const override { return {pipe_.ours->handle()}; }

  void take_the_rest() {
    while (text_.size() < most_captured_bytes && is_set()) continue;
  }

private:
  PipeToChild pipe_ = new_pipe_for_output();
  std::string& text_;
};

/// Null on failure.
Handle pipe_filled_with(std::string_view bytes) {
  HANDLE read_end = nullptr;
  HANDLE write_end = nullptr;
  if (CreatePipe(&read_end, &write_end, nullptr, input_buffer_bytes) == 0) note_failure();
  Handle filled(read_end);
  return filled && write_all(Handle(write_end).get(), bytes) ? std::move(filled) : Handle();
}

}  // namespace

std::optional<CapturedRun> run_captured(const std::vector<std::string>& arguments, Instant deadline,
                                        const Events& cancel, std::string_view input) {
  const Handle filled = pipe_filled_with(input);
  if (!filled) return std::nullopt;
  CapturedRun run;
  CapturedStream output(run.output);
  CapturedStream errors(run.errors);
  const Handle job = new_job();
  const auto child =
      start_process({arguments}, {.streams = {filled.get(), output.write_end(), errors.write_end()},
                                  .flags = CREATE_NO_WINDOW,
                                  .job = job.get()});
  if (!child) return std::nullopt;

  Signalled ended(child->handle);
  while (!ended.is_set()) {
    // Closing the job kills it.
    if (real_clock().now() >= deadline || any_set(cancel)) return run;
    real_clock().sleep_until(deadline, cancel + Events{&ended, &output, &errors});
  }
  // It may have started an agent, or a browser for a person to log in with.
  spare_job(job);
  output.take_the_rest();
  errors.take_the_rest();
  run.exit_code = exit_code_of(*child);
  return run;
}

}  // namespace holdfast
