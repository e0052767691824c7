#pragma once

#include <optional>

#include "core/backend/status.hpp"
#include "core/document/value.hpp"

// Reads a job as FfDL returns it.
namespace train::ffdl {

// The field of train's metadata that holds the job's record.
constexpr const char* kRecordKey = "record";

// Nothing for a job that train did not create.
std::optional<JobStatus> read_status(const Value& model);

// FfDL's times are milliseconds since 1970. Nothing for one that is absent or out of range.
std::optional<Time> read_time(const Value& milliseconds);

}  // namespace train::ffdl
