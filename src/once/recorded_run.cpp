#include "once/recorded_run.h"

#include <fmt/core.h>

#include "base/limits.h"
#include "once/spool.h"

namespace holdfast {
namespace {

/// This is far more than is stored, so that a secret which straddles that cut can still be masked whole.
constexpr std::size_t recorded_error_bytes = std::size_t{128} << 10;

/// Keeps stdout for as long as a result could have it.
class OutputRecorder {
public:
  explicit OutputRecorder(std::size_t capacity) : capacity_(capacity) {}

  void add(std::string_view bytes) noexcept {
    size_ += bytes.size();
    if (size_ > std::min(capacity_, limits::output_bytes)) spool_.reset();
    try {
      if (spool_) spool_->append(bytes);
    } catch (const std::exception& error) {
      note_failure(error);
    }
  }

  void finish(RecordedRun& recorded) {
    try {
      if (spool_) recorded.output = spool_->finish();
    } catch (const Error& error) {
      note_failure(error);
    }
    if (size_ > limits::output_bytes) {
      recorded.omission =
          fmt::format("Its stdout has {} bytes, and the limit is {} MiB.", size_, limits::output_bytes >> 20);
    } else if (size_ > capacity_) {
      recorded.omission =
          fmt::format("Its stdout has {} bytes, and the limit of this store is {}.", size_, capacity_);
    } else if (!spool_) {
      recorded.omission = "Its stdout could not be kept. " + failure_;
    }
  }

private:
  void note_failure(const std::exception& error) {
    spool_.reset();
    const auto* own = dynamic_cast<const Error*>(&error);
    failure_ = own != nullptr ? own->cause() : "There was too little memory.";
  }

  std::size_t capacity_;
  std::uint64_t size_ = 0;
  std::optional<Spool> spool_ = Spool();
  std::string failure_;
};

void record_errors(RecordedRun& recorded, std::string_view bytes) {
  std::string& errors = recorded.errors.append(bytes);
  if (errors.size() > 2 * recorded_error_bytes) errors.erase(0, errors.size() - recorded_error_bytes);
}

}  // namespace

RecordedRun run_and_record(std::optional<Hold>& hold, Work work, std::size_t capacity, Interrupts& interrupts,
                           const Runtime& runtime) {
  RecordedRun recorded;
  OutputRecorder output(capacity);
  MaskFinder output_masks;
  MaskFinder error_masks;
  work.supervision.output = [&](std::string_view bytes) {
    output_masks.scan(bytes);
    output.add(bytes);
    recorded.left_line_open = !bytes.ends_with('\n');
  };
  work.supervision.errors = [&](std::string_view bytes) {
    error_masks.scan(bytes);
    record_errors(recorded, bytes);
  };
  recorded.exit =
      hold ? run_while_held(*hold, work, interrupts, runtime) : run_work(work, interrupts, runtime);
  recorded.interrupted = recorded.exit.was_interrupted || recorded.exit.lost_guard || any_set(work.abandon);
  output.finish(recorded);
  recorded.masks = output_masks.finish();
  recorded.masks.merge(error_masks.finish());
  return recorded;
}

}  // namespace holdfast
