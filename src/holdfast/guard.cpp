#include <fmt/core.h>
#include <unistd.h>

#include "base/text.h"
#include "holdfast/internals.h"

namespace holdfast {

/// While it lives, the hold is the calling thread's.
class Guard::State::Turn {
public:
  explicit Turn(State& state) : state_(state) {
    ++state.callers_;
    write_all(state.knock_.write_end.get(), "!");
    state.using_hold_.lock();
    char knock = 0;
    [[maybe_unused]] const ssize_t count = read(state.knock_.read_end.get(), &knock, 1);
  }
  Turn(const Turn&) = delete;
  Turn& operator=(const Turn&) = delete;
  ~Turn() {
    --state_.callers_;
    state_.using_hold_.unlock();
    state_.caller_left_.notify_all();
  }

private:
  State& state_;
};

Guard::State::State(std::shared_ptr<LockStore> store, Hold hold)
    : store_(std::move(store)), hold_(std::move(hold)), held_until_(hold_.stop_times().ask) {}

void Guard::State::keep(const std::function<void(const std::string&)>& on_loss) {
  const Keeping keeping{.stop = {this},
                        .on_renewal = [this](const StopTimes& times) { held_until_ = times.ask; }};
  std::unique_lock turn(using_hold_);
  while (!held_throughout_ && !hold_.keep(keeping)) caller_left_.wait(turn, [this] { return callers_ == 0; });
  const std::optional<Loss> loss = hold_.loss();
  held_until_ = Instant::min();
  turn.unlock();

  if (!loss) return;
  log().warning(fmt::format("Lost the lock {}: {}.", quote(grant(0).key.name), loss->reason));
  if (on_loss) on_loss(loss->reason);
}

bool Guard::State::held() const { return store_->runtime().clock.now() < held_until_.load(); }

bool Guard::State::refresh() {
  const Turn turn(*this);
  if (held_throughout_) return false;
  const bool lost = hold_.restart_term().has_value();
  held_until_ = lost ? Instant::min() : hold_.stop_times().ask;
  return !lost;
}

bool Guard::State::release() {
  const Turn turn(*this);
  if (held_throughout_) return false;
  // The last moments of a term still count: work was told to stop, and has.
  const auto& loss = hold_.loss();
  held_throughout_ = (!loss || loss->kind == Loss::Kind::expired) &&
                     store_->runtime().clock.now() < hold_.stop_times().force;
  held_until_ = Instant::min();
  if (hold_.release() != ReleaseOutcome::released) held_throughout_ = false;
  return *held_throughout_;
}

bool Guard::State::finish() {
  try {
    release();
  } catch (const Error& error) {
    log().warning(error.what());
  }
  const Turn turn(*this);
  return held_throughout_.value_or(false);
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
  state_->finish();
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
  return state_ && with_public_failures([&] { return state_->release(); });
}

}  // namespace holdfast
