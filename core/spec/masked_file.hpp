#pragma once

#include "core/document/fields.hpp"

// A dry run hides the secrets in the job file that it prints. The result must not run with "***" in their place.
namespace train {

// A user's own text may hold "***" too, so this key marks the files in which it stands for a secret.
constexpr const char* kMaskedKey = "masked";

// The job file with its secrets hidden, and with the mark if there were any.
Value mask_job_file(Value file);

// Refuses a marked job file that still holds a mask, and any whose masks cannot be a user's own text.
void refuse_masked_job_file(const Field& file);

// Whether a file without the mark has both secrets and a "***". Earlier releases wrote no mark.
bool may_hold_masked_secret(const Value& file);

}  // namespace train
