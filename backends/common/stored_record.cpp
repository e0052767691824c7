#include "backends/common/stored_record.hpp"

#include <algorithm>

#include "core/backend/record.hpp"
#include "core/base/digest.hpp"
#include "core/base/error.hpp"
#include "core/base/units.hpp"
#include "core/code/gzip.hpp"
#include "core/document/json.hpp"

namespace train {
namespace {

constexpr std::string_view kCompressedPrefix = "gzip:";
// Nobody reads a longer text, and every listing of jobs would carry it.
constexpr std::size_t kMaxPlainRecordBytes = 16 * kKiB;
constexpr std::size_t kMaxRecordBytes = 16 * kMiB;

std::string to_json_with_a_line_per_key(const Value& record) {
  Strings lines;
  for (const auto& [key, part] : record.members()) lines.push_back(to_json(Value(key)) + ": " + to_json(part));
  return "{" + join(lines, ",\n ") + "}\n";
}

// Nothing if it does not fit.
std::optional<std::string> encode_within(const Value& record, const RecordField& field) {
  auto plain = field.holds_lines ? to_json_with_a_line_per_key(record) : to_json(record);
  const bool is_safe = plain.find_first_of(field.unsafe_characters) == std::string::npos;
  if (is_safe && plain.size() <= std::min(field.max_bytes, kMaxPlainRecordBytes)) return plain;

  const auto json = to_json(record);
  if (json.size() > kMaxRecordBytes) return std::nullopt;

  auto compressed = std::string(kCompressedPrefix) + to_base64(gzip(json));
  if (compressed.size() <= field.max_bytes) return compressed;
  return std::nullopt;
}

}  // namespace

std::string encode_stored_record(Value record, const RecordField& field, Notices& notices) {
  if (record.is_null()) return "";
  if (const auto text = encode_within(record, field)) return *text;

  if (record["code"].has("originals")) {
    record.slot("code").erase("originals");
    record.set("omitted", Strings{"originals"});
    if (const auto text = encode_within(record, field)) {
      notices.note(
          "the job's record has no room for the original paths in each --file, so `train rerun` will send "
          "those files as they are now");
      return *text;
    }
  }

  notices.note(
      "the service has no room for this job's spec, so `train status` will not show it, and `train rerun` "
      "cannot repeat the job");
  for (const char* part : {"spec", "settings", "code"}) record.erase(part);
  record.set("omitted", Strings{"spec"});
  return encode_within(record, field).value_or("");
}

Value decode_stored_record(std::string_view text) {
  std::string plain(text);
  if (text.starts_with(kCompressedPrefix)) {
    const auto compressed = from_base64(text.substr(kCompressedPrefix.size())).value_or("");
    plain = gunzip(compressed, kMaxRecordBytes).value_or("");
  }
  if (plain.empty()) return {};

  try {
    auto record = parse_json(plain, "the job's record").value_or(Value());
    return record.is_map() ? record : Value();
  } catch (const Error&) {
    // A damaged record must not keep anyone from seeing or ending the job.
    return {};
  }
}

void set_stored_record(JobStatus& status, std::string_view text) {
  status.record = decode_stored_record(text);
  status.job_dir = job_dir_in_store(recorded_job_dir(status.record));
}

std::vector<JobStatus> with_brief_records(std::vector<JobStatus> jobs) {
  for (auto& job : jobs) job.record = record_of_submitter(recorded_submitter(job.record));
  return jobs;
}

std::string job_dir_in_store(const std::string& recorded) {
  return is_remote(recorded) && !recorded.starts_with("file:") ? recorded : "";
}

}  // namespace train
