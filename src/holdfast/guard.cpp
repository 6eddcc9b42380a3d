#include <fmt/core.h>

#include "base/text.h"
#include "holdfast/internals.h"

namespace holdfast {

Guard::State::State(std::shared_ptr<LockStore> store, Hold hold)
    : store_(std::move(store)), hold_(std::move(hold)), finished_(store_->runtime().tasks.new_flag()) {}

void Guard::State::keep() { hold_.keep({}); }

void Guard::State::await_loss(const std::function<void(const std::string&)>& on_loss) {
  std::optional<Loss> loss;
  for (;;) {
    hold_.changed().clear();
    loss = hold_.standing().loss;
    if (finished_->is_set()) return;
    if (loss) break;
    store_->runtime().clock.sleep_until(never, {&hold_.changed(), finished_.get()});
  }
  log().warning(fmt::format("Lost the lock {}: {}.", quote(grant(0).key.name), loss->reason));
  try {
    if (on_loss) on_loss(loss->reason);
  } catch (const std::exception& thrown) {
    log().warning(fmt::format("on_loss threw an exception: {}", printable(thrown.what())));
  } catch (...) {
    log().warning("on_loss threw an exception.");
  }
}

bool Guard::State::held() const {
  return !finished_->is_set() && store_->runtime().clock.now() < hold_.standing().times.ask;
}

bool Guard::State::refresh() {
  const std::lock_guard using_hold(using_hold_);
  return !verdict_ && !hold_.refresh();
}

std::optional<Verdict> Guard::State::finish() {
  const std::lock_guard using_hold(using_hold_);
  if (verdict_) return std::nullopt;
  finished_->set();
  return verdict_ = hold_.finish();
}

std::optional<Loss> Guard::State::finish_and_log() {
  if (const auto verdict = finish(); verdict && verdict->failure) log().warning(verdict->failure->what());
  const std::lock_guard using_hold(using_hold_);
  return verdict_.value_or(Verdict{}).loss;
}

Guard::Guard(std::shared_ptr<State> state) : state_(std::move(state)) {}

Guard::Guard(Guard&& other) noexcept = default;

Guard& Guard::operator=(Guard&& other) noexcept {
  Guard replaced(std::move(other));
  std::swap(state_, replaced.state_);
  return *this;
}

Guard::~Guard() {
  if (!state_) return;
  state_->finish_and_log();
  std::thread& thread = state_->thread;
  // `on_loss` may be what destroys the guard.
  if (thread.get_id() == std::this_thread::get_id()) thread.detach();
  if (thread.joinable()) thread.join();
}

bool Guard::held() const { return state_ && state_->held(); }

std::optional<std::uint64_t> Guard::fence(std::size_t index) const {
  return state_ ? state_->grant(index).fence : std::nullopt;
}

std::string Guard::slot(std::size_t index) const { return state_ ? state_->grant(index).slot : ""; }

bool Guard::refresh() {
  return state_ && with_public_failures([&] { return state_->refresh(); });
}

bool Guard::release() {
  return state_ && with_public_failures([&] {
           const auto verdict = state_->finish();
           if (verdict && verdict->failure) throw Error(*verdict->failure);
           return verdict && !verdict->loss;
         });
}

}  // namespace holdfast
