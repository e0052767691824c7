#pragma once

#include <cstddef>
#include <string>
#include <string_view>

#include "core/backend/job.hpp"
#include "core/backend/plan.hpp"

// A job's record as text, for a field of the service's. It is JSON or YAML; or, if that does not fit, "gzip:" and the
// JSON compressed, in base64.
namespace train {

// What the field can hold.
struct RecordField {
  std::size_t max_bytes = 0;
  // The record is then YAML, which is easier to read in a dry run.
  bool holds_lines = false;
  // Characters that the service may not keep as they are.
  std::string_view unsafe_characters;
};

// The job's record, with the place to which `plan` uploads the code.
Value record_with_code_location(const Job& job, const Plan& plan);

// A record that does not fit loses parts, which is noted. "" for a null record, and if nothing fits.
std::string encode_stored_record(Value record, const RecordField& field, Notices& notices);

// Null for "", and for text that is damaged.
Value decode_stored_record(std::string_view text);

}  // namespace train
