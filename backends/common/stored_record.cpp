#include "backends/common/stored_record.hpp"

#include <algorithm>

#include "core/base/digest.hpp"
#include "core/base/error.hpp"
#include "core/base/units.hpp"
#include "core/code/gzip.hpp"
#include "core/document/json.hpp"
#include "core/document/yaml.hpp"

namespace train {
namespace {

constexpr std::string_view kCompressedPrefix = "gzip:";
// Nobody reads a longer text, and every listing of jobs would carry it.
constexpr std::size_t kMaxPlainRecordBytes = 16 * kKiB;
constexpr std::size_t kMaxRecordBytes = 16 * kMiB;

// Nothing if it does not fit.
std::optional<std::string> encode_within(const Value& record, const RecordField& field) {
  auto plain = field.holds_lines ? to_yaml(record) : to_json(record);
  const bool is_safe = plain.find_first_of(field.unsafe_characters) == std::string::npos;
  if (is_safe && plain.size() <= std::min(field.max_bytes, kMaxPlainRecordBytes)) return plain;

  const auto json = to_json(record);
  if (json.size() > kMaxRecordBytes) return std::nullopt;

  auto compressed = std::string(kCompressedPrefix) + to_base64(gzip(json));
  if (compressed.size() <= field.max_bytes) return compressed;
  return std::nullopt;
}

}  // namespace

Value record_with_code_location(const Job& job, const Plan& plan) {
  auto record = job.record;
  if (!job.archive || !record.has("code")) return record;
  for (const auto& upload : plan.uploads) {
    if (upload.file == job.archive->file) record.slot("code").set("location", upload.uri.text());
  }
  return record;
}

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
    const std::string origin = "the job's record";
    auto record = plain.starts_with('{') ? parse_json(plain, origin).value_or(Value()) : parse_yaml(plain, origin);
    return record.is_map() ? record : Value();
  } catch (const Error&) {
    // A damaged record must not keep anyone from seeing or ending the job.
    return {};
  }
}

}  // namespace train
