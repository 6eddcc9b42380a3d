#include "once/recorded_run.h"

#include "base/limits.h"

namespace holdfast {
namespace {

/// This is far more than is stored, so that a secret which straddles that cut can still be masked whole.
constexpr std::size_t recorded_error_bytes = std::size_t{128} << 10;

void record_output(RecordedRun& recorded, std::string_view bytes) {
  recorded.output_bytes += bytes.size();
  recorded.left_line_open = !bytes.ends_with('\n');
  if (recorded.output_bytes <= limits::output_bytes) {
    recorded.output += bytes;
  } else {
    recorded.output = std::string();
  }
}

void record_errors(RecordedRun& recorded, std::string_view bytes) {
  std::string& errors = recorded.errors.append(bytes);
  if (errors.size() > 2 * recorded_error_bytes) errors.erase(0, errors.size() - recorded_error_bytes);
}

}  // namespace

RecordedRun run_and_record(std::optional<Hold>& hold, Work work, Interrupts& interrupts,
                           const Runtime& runtime) {
  RecordedRun recorded;
  MaskFinder output_masks;
  MaskFinder error_masks;
  work.supervision.output = [&](std::string_view bytes) {
    output_masks.scan(bytes);
    record_output(recorded, bytes);
  };
  work.supervision.errors = [&](std::string_view bytes) {
    error_masks.scan(bytes);
    record_errors(recorded, bytes);
  };
  recorded.exit =
      hold ? run_while_held(*hold, work, interrupts, runtime) : run_work(work, interrupts, runtime);
  recorded.interrupted = recorded.exit.was_interrupted || recorded.exit.lost_guard || any_set(work.abandon);
  recorded.masks = output_masks.finish();
  recorded.masks.merge(error_masks.finish());
  return recorded;
}

}  // namespace holdfast
