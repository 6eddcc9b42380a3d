// What Holdfast was started with, and so has to pass on to a command as if it were not there.
#pragma once

#include <vector>

namespace holdfast {

struct Inheritance {
  std::vector<int> descriptors;
  std::vector<int> blocked_signals;
};

/// Notes them, and then stands a placeholder in for each standard stream that is closed. Otherwise the next
/// file or socket would get its number, and with it whatever is printed.
void note_inheritance();

/// For a helper, which passes on neither its connection to its starter nor the mask that it was started with.
void narrow_inheritance(const std::vector<int>& meant, int connection);

const Inheritance& inheritance();

/// Closes all of this process's descriptors but these.
void close_descriptors_except(const std::vector<int>& kept);

}  // namespace holdfast
