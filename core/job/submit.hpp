#pragma once

#include <cstdint>

#include "core/base/error.hpp"
#include "core/base/reporter.hpp"
#include "core/job/job_service.hpp"

namespace train {

enum class IfExists : std::uint8_t { attach, retry, replace };

struct Submission {
  JobStatus status;
  // False if the same job was already there.
  bool created = false;
};

// A job of another kind, or one that `policy` protects, holds the name.
class NameTaken : public Error {
 public:
  NameTaken(const std::string& message, std::string hint) : Error(ErrorKind::rejected, message, std::move(hint)) {}
};

// Safe to repeat, and to run twice at once.
Submission submit(JobService& service, const Job& job, const Plan& plan, IfExists policy, Reporter& reporter);

}  // namespace train
