#include "support/work.h"

#include <csignal>
#include <cstdlib>

namespace holdfast::testing {
namespace {

bool is_testing_windows() { return std::getenv("HOLDFAST_TEST_ON_WINE") != nullptr; }

}  // namespace

Words work_of(const std::string& name, const std::string& script, const Words& arguments) {
  return concat(is_testing_windows() ? Words{"work", name} : Words{"sh", "-c", script}, arguments);
}

int cancelling_signal() { return is_testing_windows() ? SIGINT : SIGTERM; }

}  // namespace holdfast::testing
