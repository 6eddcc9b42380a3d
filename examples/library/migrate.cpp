// Usage: migrate STORE-URL
#include <holdfast/holdfast.h>

#include <iostream>

int main(int argc, char** argv) {
  try {
    const holdfast::Store store(argc > 1 ? argv[1] : "");
    const auto guard = store.lock("migrate", std::chrono::seconds(2));
    if (!guard) {
      std::cerr << "Someone else is migrating.\n";
      return 75;
    }
    std::cout << "Migrating under fence " << guard->fence().value_or(0) << "\n";
  } catch (const holdfast::Failure& failure) {
    std::cerr << failure.what() << "\n";
    return static_cast<int>(failure.kind());
  }
}
