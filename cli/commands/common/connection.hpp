#pragma once

#include "cli/commands/common/invocation.hpp"
#include "cli/output/format.hpp"
#include "cli/commands/common/storage_location.hpp"
#include "core/backend/backend.hpp"
#include "core/submit/follow.hpp"
#include "core/submit/session.hpp"

namespace train::cli {

// The backend that a call chose, with its settings. It connects when first asked to.
class Session {
 public:
  // Throws if no backend is chosen. `call` must outlive this.
  explicit Session(const Call& call);

  [[nodiscard]] const Backend& backend() const { return backend_; }
  [[nodiscard]] bool supports(Feature feature) const;
  SettingValues& settings() { return settings_; }
  // The flags that belong to other backends.
  [[nodiscard]] const Strings& foreign_flags() const { return foreign_flags_; }
  Stores& stores() { return storage_.stores(); }
  Context& context() { return storage_.context(); }
  train::Session& library();
  JobService& service() { return library().service(); }

  // Nothing for a missing job under --ignore-missing; otherwise that throws.
  std::optional<JobStatus> find_job(const std::string& name);
  JobStatus require_job(const std::string& name);
  // A command line that reaches this same job, such as "train logs a --target b".
  [[nodiscard]] std::string command_for(std::string_view command, const std::string& job_name) const;

  void print(const JobStatus& job, const Format& format) const;

 private:
  const Call& call_;
  const Backend& backend_;
  SettingValues settings_;
  Strings foreign_flags_;
  StorageSession storage_;
  std::optional<train::Session> library_;
};

// The fields of a job's record.
const Strings& job_fields();
Format job_format(const Call& call, const std::string& otherwise);

}  // namespace train::cli
