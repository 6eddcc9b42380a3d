#include "once/recorded_run.h"

#include <unistd.h>

#include "base/limits.h"
#include "os/output_tap.h"

namespace holdfast {
namespace {

/// Far more than is stored, so that a secret which straddles that cut can still be masked whole.
constexpr std::size_t recorded_error_bytes = std::size_t{128} << 10;

/// Never set. It sees the signals that are about to be passed on to the command.
class SignalWitness final : public Event {
public:
  explicit SignalWitness(EndSignals& signals) : signals_(signals) {}

  bool is_set() override {
    seen_ = seen_ || signals_.is_set();
    return false;
  }
  [[nodiscard]] std::vector<WaitHandle> handles() const override { return {}; }
  [[nodiscard]] bool saw_signal() const { return seen_; }

private:
  EndSignals& signals_;
  bool seen_ = false;
};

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

RecordedRun run_and_record(Hold& hold, Command command, EndSignals& signals, const Events& abandon,
                           const Runtime& runtime) {
  RecordedRun recorded;
  MaskFinder output_masks;
  MaskFinder error_masks;
  {
    OutputTap output(STDOUT_FILENO, [&](std::string_view bytes) {
      output_masks.scan(bytes);
      record_output(recorded, bytes);
    });
    OutputTap errors(STDERR_FILENO, [&](std::string_view bytes) {
      error_masks.scan(bytes);
      record_errors(recorded, bytes);
    });
    command.output = output.input();
    command.errors = errors.input();
    SignalWitness witness(signals);
    recorded.run = run_while_held(hold, std::move(command), signals, abandon + Events{&witness}, runtime);
    recorded.interrupted = witness.saw_signal() || any_set(abandon);
    for (OutputTap* tap : {&output, &errors}) {
      tap->wind_down();
      hold.keep({.stop = {tap}, .outlast_lapse = true});
    }
  }
  recorded.masks = output_masks.finish();
  recorded.masks.merge(error_masks.finish());
  return recorded;
}

}  // namespace holdfast
