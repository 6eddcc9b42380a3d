#pragma once

#include <string>
#include <string_view>

#include "base/stream.h"

namespace holdfast {

/// Passes a stream on in parts that never end inside a UTF-8 character.
class WholeCharacters {
public:
  /// Returns what can be passed on so far.
  std::string add(std::string_view bytes);
  std::string finish() { return std::move(unfinished_); }

private:
  std::string unfinished_;
};

/// As `copy_stream`, in such parts.
void copy_text(const Source& source, const Sink& sink);

bool is_utf8(const Source& source);

}  // namespace holdfast
