#include "base/tasks.h"

#include <exception>

#include "base/error.h"

namespace holdfast {

void run_together(Tasks& tasks, const std::vector<std::function<void()>>& works) {
  std::vector<std::exception_ptr> failures(works.size());
  const auto run = [&](std::size_t index) {
    try {
      works[index]();
    } catch (...) {
      failures[index] = std::current_exception();
    }
  };
  std::vector<std::unique_ptr<Task>> started;
  std::vector<std::size_t> left_to_the_caller;
  for (std::size_t index = 0; index < works.size(); ++index) {
    try {
      if (index > 0) started.push_back(tasks.start([&run, index] { run(index); }));
      if (index == 0) left_to_the_caller.push_back(index);
    } catch (const Error&) {
      // A release or a renewal must not fail for want of a thread.
      left_to_the_caller.push_back(index);
    }
  }
  std::ranges::for_each(left_to_the_caller, run);
  started.clear();
  for (const auto& failure : failures) {
    if (failure) std::rethrow_exception(failure);
  }
}

}  // namespace holdfast
