#include "backends/common/kubernetes/record.hpp"

#include <algorithm>

#include "backends/common/kubernetes/client/kinds.hpp"
#include "backends/common/kubernetes/labels.hpp"
#include "backends/common/stored_record.hpp"
#include "core/backend/record.hpp"
#include "core/base/units.hpp"

namespace train::k8s {
namespace {

// Close to the size of `value` as JSON, and much quicker to find.
std::size_t rough_json_size(const Value& value) {
  constexpr std::size_t kPunctuation = 3;
  auto size = value.text().size() + kPunctuation;
  for (const auto& item : value.items()) size += rough_json_size(item);
  for (const auto& [key, member] : value.members()) size += key.size() + kPunctuation + rough_json_size(member);
  return size;
}

std::size_t room_for_record(const Value& object) {
  // An object's annotations may total 256 KiB. Controllers, a cancel and `kubectl apply` add some of their own.
  constexpr std::size_t kUsualRoom = 64 * kKiB;
  // etcd takes 1.5 MiB for an object, and the record must not be what makes a job too large for that.
  constexpr std::size_t kLargeObject = 1280 * kKiB;
  constexpr std::size_t kRoomInLargeObject = kKiB;
  return rough_json_size(object) < kLargeObject ? kUsualRoom : kRoomInLargeObject;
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
}

void read_brief_record(const Value& job, JobStatus& status) {
  status.record = record_of_submitter(annotation(job, kSubmitterAnnotation));
  status.job_dir = annotation(job, kJobDirAnnotation);
}

}  // namespace train::k8s
