#include "backends/vertex/record.hpp"

#include "backends/common/stored_record.hpp"
#include "backends/vertex/limits.hpp"
#include "backends/vertex/pools.hpp"
#include "core/base/units.hpp"
#include "core/storage/path_prefix.hpp"

namespace train::vertex {
namespace {

// For a job with no record.
std::string job_dir_in_variable(const Value& custom_job) {
  const auto& job_dir = first_pool_variable(custom_job, "TRAIN_JOB_DIR");
  return is_remote(job_dir) ? cut_query(job_dir).first : bucket_path_as_uri(job_dir).value_or("");
}

}  // namespace

void add_record(Plan& plan, const Job& job) {
  const auto& first_pool = plan.body["jobSpec"]["workerPoolSpecs"].first();
  const auto* task_key = task_key_of(first_pool);
  // An overlay may have replaced the pools.
  const bool has_room = first_pool.has(task_key) && first_pool[task_key]["env"].items().size() < kMaxVariables;

  // Vertex may rewrite what follows a dollar sign. It documents no limit for a value; Linux's is 128 KiB.
  constexpr std::size_t kRoom = 32 * kKiB;
  const RecordField field{.max_bytes = has_room ? kRoom : 0, .unsafe_characters = "$"};
  const auto text = encode_stored_record(record_with_code_location(job, plan), field, plan.notices);
  if (text.empty()) return;

  auto& pool = plan.body.slot("jobSpec").slot("workerPoolSpecs").edit_items().front();
  pool.slot(task_key).slot("env").push(Map{{"name", kRecordVariable}, {"value", text}});
}

void read_record(const Value& custom_job, JobStatus& status) {
  set_stored_record(status, first_pool_variable(custom_job, kRecordVariable));
  if (status.record.is_null()) status.job_dir = job_dir_in_variable(custom_job);
}

}  // namespace train::vertex
