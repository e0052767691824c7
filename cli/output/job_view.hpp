#pragma once

#include <string>
#include <string_view>

#include "cli/output/format.hpp"
#include "core/backend/status.hpp"

namespace train::cli {

// The fields of a job's record, for --format, --filter and --sort-by.
const Strings& job_fields();

// One job as `format` asks. A plain table is a summary for people, with a row for each replica.
std::string format_job(const JobStatus& job, std::string_view backend, const Format& format);

}  // namespace train::cli
