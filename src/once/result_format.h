// Claims and results as they are stored: JSON, with a format number.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "once/result.h"

namespace holdfast {

std::string encode_result(const Result& result);

/// Throws if it is damaged or of a later format. `location` is for that message.
Result decode_result(std::string_view bytes, std::string_view location);

/// Leaves out stdout, and then the named outputs, until the encoded result is within `capacity`.
void fit_result(Result& result, std::size_t capacity);

/// A success as cnuss/actions-run-once reads it, or nothing if that Action would show it wrongly or unmasked.
std::optional<std::string> encode_classic_result(const Result& result, const std::string& ref);

/// Nothing unless it is a success, either of that Action or of Holdfast on `ref`.
std::optional<Result> decode_classic_result(std::string_view bytes, const std::string& ref);

}  // namespace holdfast
