#include "simulation/scheduler.h"

#include <cxxabi.h>

#include <array>
#include <optional>
#include <utility>

namespace holdfast::testing {

/// The C++ ABI's record of the exceptions being handled. It is per thread, so each fiber needs its own.
struct ExceptionsInFlight {
  void* caught = nullptr;
  unsigned uncaught = 0;
};

namespace {

void swap_exceptions_in_flight(ExceptionsInFlight& other) {
  std::swap(*reinterpret_cast<ExceptionsInFlight*>(abi::__cxa_get_globals()), other);
}

using FiberStack = std::array<char, std::size_t{256} * 1024>;

// Kept from one seed to the next, since fresh pages would cost more than the simulation does.
std::vector<std::unique_ptr<FiberStack>> spare_stacks;
Scheduler* entering = nullptr;

}  // namespace

struct Scheduler::Fiber {
  std::function<void()> body;
  std::unique_ptr<FiberStack> stack;
  ucontext_t context{};
  ExceptionsInFlight exceptions;
  /// Its entry in the agenda, while it sleeps.
  std::optional<Agenda::iterator> awakening;
};

Scheduler::Scheduler() = default;

Scheduler::~Scheduler() {
  for (auto& fiber : fibers_) spare_stacks.push_back(std::move(fiber->stack));
}

void Scheduler::at(Duration time, std::function<void()> action) {
  agenda_.emplace(std::max(time, now_), std::move(action));
}

void Scheduler::spawn(Duration time, std::function<void()> body) {
  if (spare_stacks.empty()) spare_stacks.push_back(std::make_unique_for_overwrite<FiberStack>());
  Fiber& fiber =
      *fibers_.emplace_back(std::make_unique<Fiber>(std::move(body), std::move(spare_stacks.back())));
  spare_stacks.pop_back();
  getcontext(&fiber.context);
  fiber.context.uc_stack.ss_sp = fiber.stack->data();
  fiber.context.uc_stack.ss_size = fiber.stack->size();
  fiber.context.uc_link = &home_;
  makecontext(&fiber.context, enter_fiber, 0);
  at(time, [this, &fiber] { resume(fiber); });
}

void Scheduler::enter_fiber() {
  Scheduler& scheduler = *entering;
  try {
    scheduler.running_->body();
  } catch (...) {
    if (!scheduler.escaped_) scheduler.escaped_ = std::current_exception();
  }
}

void Scheduler::resume(Fiber& fiber) {
  entering = this;
  running_ = &fiber;
  fiber.awakening.reset();
  swap_exceptions_in_flight(fiber.exceptions);
  swapcontext(&home_, &fiber.context);
  swap_exceptions_in_flight(fiber.exceptions);
  running_ = nullptr;
}

void Scheduler::sleep_until(Duration time) {
  if (agenda_.empty() || time < agenda_.begin()->first) {
    now_ = std::max(now_, time);
    return;
  }
  Fiber& fiber = *running_;
  fiber.awakening = agenda_.emplace(std::max(time, now_), [this, &fiber] { resume(fiber); });
  swapcontext(&fiber.context, &home_);
}

void Scheduler::wake(Fiber& fiber) {
  if (!fiber.awakening) return;
  auto entry = agenda_.extract(*fiber.awakening);
  entry.key() = now_;
  fiber.awakening = agenda_.insert(std::move(entry));
}

void Scheduler::run() {
  while (!agenda_.empty()) {
    const auto next = agenda_.extract(agenda_.begin());
    now_ = next.key();
    next.mapped()();
  }
  if (escaped_) std::rethrow_exception(escaped_);
}

}  // namespace holdfast::testing
