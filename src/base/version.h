#pragma once

namespace holdfast {

const char* version();

}  // namespace holdfast
