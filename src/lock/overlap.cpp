#include "lock/overlap.h"

#include <map>
#include <numeric>

#include "base/error.h"

namespace holdfast {

void overlap(const Runtime& runtime, std::size_t connections, const std::vector<std::size_t>& names,
             const std::function<void(std::size_t)>& work, Instant give_up) {
  std::map<std::size_t, std::vector<std::size_t>> by_connection;
  for (const std::size_t name : names) by_connection[connection_of(name, connections)].push_back(name);

  std::vector<std::vector<Error>> failures(connections);
  std::vector<std::function<void()>> works;
  for (const auto& share : by_connection) {
    works.emplace_back([&] {
      for (const std::size_t name : share.second) {
        try {
          work(name);
        } catch (const Error& error) {
          failures[share.first].push_back(error);
          if (runtime.clock.now() >= give_up) return;
        }
      }
    });
  }
  run_together(runtime.tasks, works);

  const Error* chosen = nullptr;
  for (const auto& of_connection : failures) {
    for (const Error& error : of_connection) {
      if (chosen == nullptr || (error.transient() && !chosen->transient())) chosen = &error;
    }
  }
  if (chosen != nullptr) throw Error(*chosen);
}

std::vector<std::size_t> first_numbers(std::size_t count) {
  std::vector<std::size_t> numbers(count);
  std::iota(numbers.begin(), numbers.end(), 0);
  return numbers;
}

}  // namespace holdfast
