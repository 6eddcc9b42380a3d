// Claims and results as they are stored: JSON, with a format number.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "once/result.h"

namespace holdfast {

/// For a record, or whatever else is small.
std::string encode_result(const Result& result);

/// For an entry of the Actions cache. A long stdout follows the JSON as it is, after a zero byte.
Source encode_entry(const Result& result);

/// These two throw if it is damaged or of a later format. `location` is for that message.
Result decode_result(std::string_view bytes, std::string_view location);
Result decode_entry(const Source& entry, std::string_view location);

/// Leaves out stdout, and then the named outputs, until the result is within `capacity`.
void fit_record(Result& result, std::size_t capacity);
void fit_entry(Result& result, std::size_t capacity);

/// How an attempt ended, as cnuss/actions-run-once reads it. Whatever that Action cannot show is a failure,
/// and so is a copy that would be over `capacity`.
Source encode_classic_result(const Result& result, const std::string& ref, std::size_t capacity);

/// What the entry of cnuss/actions-run-once holds once its writer is done.
struct ClassicResult {
  /// Nothing after a failure.
  std::optional<Result> success;
  /// Only Holdfast's copies say which ref they are from. Any other entry may be the default branch's.
  bool is_from_this_ref = false;
};

/// Nothing if it is known to be from another ref than `ref`.
std::optional<ClassicResult> decode_classic_result(std::string_view bytes, const std::string& ref);

}  // namespace holdfast
