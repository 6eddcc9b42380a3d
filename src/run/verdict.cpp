#include "run/verdict.h"

#include <fmt/core.h>

#include "base/text.h"
#include "os/self.h"
#include "run/exit_code.h"

namespace holdfast {
namespace {

/// A signal often comes twice, as from `timeout`, so the release is still given time for a sound store.
constexpr Duration release_after_an_interrupt = 3s;

const char* advice_after(const Loss& loss) {
  if (loss.kind == Loss::Kind::evicted) return "Ask them before you run the work again.";
  if (loss.kind == Loss::Kind::expired)
    return "Raise `expires` or `until`, or leave it out: the lock is then renewed while it is needed.";
  return "Someone else may have held it since, so check what the work did.";
}

}  // namespace

std::string quote_names(const std::vector<Key>& keys) {
  std::vector<std::string> names(keys.size());
  std::ranges::transform(keys, names.begin(), [](const Key& key) { return quote(key.name); });
  return join(names, ", ");
}

std::string stays_held_message(const std::vector<Key>& keys) {
  return fmt::format("{} stays held until its key is released.", quote_names(keys));
}

std::optional<int> report(const Verdict& verdict, const std::vector<Key>& keys, Log& log,
                          const std::string& after_loss) {
  if (const auto& loss = verdict.loss) {
    log.error(fmt::format("Lost the lock {}: {}.\n  {}{}", quote_names(keys), loss->reason,
                          advice_after(*loss), after_loss));
  }
  if (verdict.failure) log.warning(verdict.failure->what());
  if (verdict.loss) return exit_code::lost;
  if (verdict.ending == Verdict::Ending::work_goes_on) return exit_code::unusable;
  return std::nullopt;
}

std::optional<int> finish_and_report(Hold& hold, const WorkEnd& work, Log& log,
                                     const std::string& after_loss) {
  const auto lost = report({hold.end_work(work)}, hold.keys(), log, after_loss);
  Verdict verdict = hold.finish(work);
  if (lost) verdict.loss.reset();
  const auto code = report(verdict, hold.keys(), log, after_loss);
  return lost ? lost : code;
}

ReleaseWatch::ReleaseWatch(const std::vector<Key>& keys, Interrupts& interrupts, const Runtime& runtime) {
  try {
    finished_ = runtime.tasks.new_flag();
    task_ = runtime.tasks.start([this, keys, &interrupts, runtime] { watch(keys, interrupts, runtime); });
  } catch (const Error& error) {
    // The limit on threads or files must not keep the lock from being released.
    runtime.log.debug(error.what());
  }
}

ReleaseWatch::~ReleaseWatch() {
  if (task_) finished_->set();
}

void ReleaseWatch::watch(const std::vector<Key>& keys, Interrupts& interrupts, const Runtime& runtime) {
  runtime.clock.sleep_until(never, {finished_.get(), &interrupts});
  runtime.clock.sleep_until(runtime.clock.now() + release_after_an_interrupt, {finished_.get()});
  if (finished_->is_set()) return;
  runtime.log.warning(fmt::format(
      "Could not release the lock, since the store had not answered when Holdfast was told to stop.\n  It "
      "frees itself when its time is up. `holdfast release --now` can free it with this key: {}",
      format_keys(keys)));
  exit_at_once(interrupts.take_exit_code());
}

}  // namespace holdfast
