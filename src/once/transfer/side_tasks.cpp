#include "once/transfer/side_tasks.h"

#include <algorithm>

#include "base/error.h"

namespace holdfast {
namespace {

constexpr Duration between_owners_pulses = 200ms;

struct WorkIsUnwanted {};

}  // namespace

SideTasks::SideTasks(std::size_t places, Pulse owners_pulse, const Runtime& runtime)
    : runtime_(runtime),
      owners_pulse_(std::move(owners_pulse)),
      news_(runtime.tasks.new_flag()),
      places_(places) {}

SideTasks::~SideTasks() { is_unwanted_ = true; }

void SideTasks::start(Work work) {
  auto free = places_.end();
  wait_until([&] {
    free = std::ranges::find_if(places_, [](const Place& place) { return !place.is_busy; });
    return free != places_.end();
  });
  const std::size_t place = free - places_.begin();
  const auto shared_work = std::make_shared<Work>(std::move(work));
  free->task.reset();
  free->is_busy = true;
  try {
    free->task = runtime_.tasks.start([this, place, shared_work] { run_in(place, *shared_work); });
  } catch (const Error&) {
    free->is_busy = false;
    (*shared_work)(place, owners_pulse_);
  }
}

void SideTasks::run_in(std::size_t place, const Work& work) {
  try {
    work(place, [this] {
      if (is_unwanted_) throw WorkIsUnwanted();
    });
  } catch (...) {
    const std::lock_guard failing(failing_);
    if (!failure_) failure_ = std::current_exception();
  }
  places_[place].is_busy = false;
  announce();
}

void SideTasks::wait_for_all() {
  wait_until([&] { return std::ranges::none_of(places_, &Place::is_busy); });
}

void SideTasks::wait_until(const std::function<bool()>& is_ready) {
  for (;;) {
    news_->clear();
    // A work notes its failure before it frees its place, so this is asked first.
    const bool ready = is_ready();
    if (const std::lock_guard failing(failing_); failure_) std::rethrow_exception(failure_);
    owners_pulse_();
    if (ready) return;
    runtime_.clock.sleep_until(runtime_.clock.now() + between_owners_pulses, {news_.get()});
  }
}

}  // namespace holdfast
