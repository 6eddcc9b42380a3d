#include "os/windows/random_names.h"

#include "os/system.h"
#include "os/windows/win32.h"

// It needs the types of <windows.h>.
#include <bcrypt.h>

namespace holdfast {

std::uint64_t random_bits() {
  std::uint64_t bits = 0;
  if (BCryptGenRandom(nullptr, reinterpret_cast<PUCHAR>(&bits), sizeof bits,
                      BCRYPT_USE_SYSTEM_PREFERRED_RNG) < 0)
    throw Error(Fault::unusable, "Windows gave no random numbers.");
  return bits;
}

std::string random_letters(std::size_t count) {
  constexpr std::string_view letters = "abcdefghijklmnopqrstuvwxyz0123456789";
  std::string text;
  while (text.size() < count) text += letters[random_bits() % letters.size()];
  return text;
}

}  // namespace holdfast
