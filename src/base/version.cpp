#include "base/version.h"

namespace holdfast {

const char* version() { return HOLDFAST_VERSION; }

}  // namespace holdfast
