#include "backends/common/job_metadata.hpp"

#include <utility>

#include "core/base/percent.hpp"
#include "core/http/url.hpp"
#include "core/spec/replicas.hpp"

namespace train {
namespace {

constexpr std::string_view kMetadataPrefix = "train/v1?";
constexpr std::string_view kLabelFieldPrefix = "label.";

std::optional<StringMap> decode_metadata(std::string_view metadata) {
  if (!metadata.starts_with(kMetadataPrefix)) return std::nullopt;
  return decode_query(metadata.substr(kMetadataPrefix.size()));
}

}  // namespace

std::string encode_metadata(const Job& job, StringMap extra_fields) {
  auto fields = std::move(extra_fields);
  fields.insert({{"name", job.spec.name},
                 {"digest", job.identity.digest},
                 {"parts", job.identity.parts},
                 {"roles", role_layout(job.spec)}});
  for (const auto& [key, value] : job.spec.labels) fields[std::string(kLabelFieldPrefix) + key] = value;

  // Left as they are, which keeps the line short and readable in a service's console.
  constexpr std::string_view kUnescaped = ":,/";
  Strings pairs;
  for (const auto& [key, value] : fields) pairs.push_back(key + "=" + url_encode(value, kUnescaped));
  return std::string(kMetadataPrefix) + join(pairs, "&");
}

std::optional<JobStatus> status_from_metadata(std::string_view metadata) {
  const auto decoded = decode_metadata(metadata);
  if (!decoded) return std::nullopt;
  const auto& fields = *decoded;

  JobStatus status{.name = lookup(fields, "name"),
                   .identity = {.digest = lookup(fields, "digest"), .parts = lookup(fields, "parts")}};
  for (const auto& replica : replicas_of_layout(lookup(fields, "roles"))) {
    status.replicas.push_back({.replica = replica});
  }
  for (const auto& [key, value] : fields) {
    if (key.starts_with(kLabelFieldPrefix)) status.labels[key.substr(kLabelFieldPrefix.size())] = value;
  }
  return status;
}

std::string metadata_value(std::string_view metadata, const std::string& key) {
  const auto fields = decode_metadata(metadata);
  return fields ? lookup(*fields, key) : "";
}

}  // namespace train
