#include "backends/common/kubernetes/record.hpp"

#include <algorithm>

#include "backends/common/kubernetes/client/kinds.hpp"
#include "backends/common/kubernetes/labels.hpp"
#include "backends/common/stored_record.hpp"
#include "core/backend/record.hpp"
#include "core/base/units.hpp"
#include "core/document/json.hpp"
#include "core/os/paths.hpp"

namespace train::k8s {
namespace {

std::size_t room_for_record(const Value& object) {
  // An object's annotations may total 256 KiB. Controllers, a cancel and `kubectl apply` add some of their own.
  constexpr std::size_t kUsualRoom = 64 * kKiB;
  // etcd takes 1.5 MiB for an object, and the record must not be what makes a job too large for that.
  constexpr std::size_t kLargeObject = 1280 * kKiB;
  constexpr std::size_t kRoomInLargeObject = kKiB;
  return least_json_size(object) < kLargeObject ? kUsualRoom : kRoomInLargeObject;
}

// The items of every list under `key`, however deep a kind of job keeps its pod templates.
void collect_items(const Value& value, std::string_view key, Value& items) {
  for (const auto& item : value[key].items()) items.push(item);
  for (const auto& item : value.items()) collect_items(item, key, items);
  for (const auto& [name, member] : value.members()) collect_items(member, key, items);
}

// Empty for a volume that is in no store.
std::string root_of_volume(const Value& volume) {
  if (volume.has("persistentVolumeClaim")) return "pvc://" + volume["persistentVolumeClaim"]["claimName"].text();
  const auto& attributes = volume["csi"]["volumeAttributes"];
  return attributes.has("bucketName") ? "gs://" + attributes["bucketName"].text() : "";
}

// For a job with no record: where the variable that names the job dir leads.
std::string job_dir_in_manifest(const Value& spec) {
  Value variables;
  collect_items(spec, "env", variables);
  const auto job_dir = replace_all(variables.find("name", "TRAIN_JOB_DIR")["value"].text(), "$$", "$");
  if (job_dir.empty() || is_remote(job_dir)) return job_dir_in_store(cut_query(job_dir).first);

  Value mounts;
  collect_items(spec, "volumeMounts", mounts);
  Value innermost;
  for (const auto& mount : mounts.items()) {
    const auto& path = mount["mountPath"].text();
    if (path_below(path, job_dir) && path.size() > innermost["mountPath"].text().size()) innermost = mount;
  }

  Value volumes;
  collect_items(spec, "volumes", volumes);
  const auto root = root_of_volume(volumes.find("name", innermost["name"].text()));
  if (root.empty()) return "";
  const auto in_mount = path_below(innermost["mountPath"].text(), job_dir).value_or("");
  return join_path(join_path(root, innermost["subPath"].text()), in_mount);
}

}  // namespace

void add_record(Plan& plan, const Job& job) {
  const RecordField field{.max_bytes = room_for_record(plan.body), .holds_lines = true};
  const auto text = encode_stored_record(record_with_code_location(job, plan), field, plan.notices);
  auto& annotations = plan.body.slot("metadata").slot("annotations");
  annotations.set_unless_empty(kSubmitterAnnotation, recorded_submitter(job.record));
  annotations.set_unless_empty(kJobDirAnnotation, recorded_job_dir(job.record));
  annotations.set_unless_empty(kRecordAnnotation, text);
}

void read_record(const Value& job, JobStatus& status) {
  read_brief_record(job, status);
  auto record = decode_stored_record(annotation(job, kRecordAnnotation));
  if (!record.is_null()) status.record = std::move(record);
  if (status.record.is_null()) status.job_dir = job_dir_in_manifest(job["spec"]);
}

void read_brief_record(const Value& job, JobStatus& status) {
  status.record = record_of_submitter(annotation(job, kSubmitterAnnotation));
  status.job_dir = job_dir_in_store(annotation(job, kJobDirAnnotation));
}

}  // namespace train::k8s
