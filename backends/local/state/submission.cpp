#include "backends/local/state/submission.hpp"

#include <fcntl.h>

#include <cstdint>

#include "backends/common/stored_record.hpp"
#include "backends/local/state/state_files.hpp"
#include "core/backend/record.hpp"
#include "core/document/json.hpp"

namespace train::local {
namespace {

Path submission_file(const JobFolder& folder) { return folder.path() / "record.json"; }

Path code_of_first_replica(const JobFolder& folder, const JobStatus& status) {
  return folder.work(status.replicas.at(0).replica) / "code";
}

}  // namespace

bool runs_in_copy(const Job& job) { return job.archive || !job.bundle.remote_files.empty(); }

void describe_submission(JobStatus& status, const Job& job, const JobFolder& folder, const Path& directory) {
  status.record = job.record;
  // The job's relative paths start from here, wherever it is run again from.
  if (!status.record.is_null()) status.record.set("currentFolder", absolute_path("."));

  status.job_dir = recorded_job_dir(job.record);
  if (!job.spec.job_dir.empty()) return;
  const auto start = runs_in_copy(job) ? code_of_first_replica(folder, status) / job.spec.code.start_folder : directory;
  if (!start.empty()) status.job_dir = normal_path(start);
}

void write_submission(const JobFolder& folder, const Value& record) {
  if (!record.is_null()) write_file_atomically(submission_file(folder), to_pretty_json(record));
}

void SubmissionReader::add_to(JobStatus& job) {
  const JobFolder folder(job.link);
  if (job.instance != instance_) {
    const auto file = open_if_present(submission_file(folder), O_RDONLY);
    record_ = file.is_open() ? decode_stored_record(file.read_up_to(SIZE_MAX)) : Value();
    instance_ = job.instance;
  }
  if (!record_.is_null()) job.record = record_;

  // Version 0.1.0 did not store its job dir, so all that is known is where the job ran.
  const bool has_only_its_folder = job.record.is_null() && job.job_dir.empty() && !job.replicas.empty();
  if (has_only_its_folder && is_file(folder.code())) job.job_dir = code_of_first_replica(folder, job);
}

}  // namespace train::local
