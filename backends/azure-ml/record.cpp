#include "backends/azure-ml/record.hpp"

#include <algorithm>

#include "backends/azure-ml/limits.hpp"
#include "backends/common/stored_record.hpp"
#include "core/base/unicode.hpp"

namespace train::azure_ml {
namespace {

std::string record_property(std::size_t piece) {
  return piece == 0 ? "train_record" : "train_record_" + std::to_string(piece + 1);
}

}  // namespace

void add_record(Plan& plan, const Job& job) {
  // A job may have 50 properties, and the service adds some of its own.
  constexpr std::size_t kMaxProperties = 32;
  const auto taken = std::min(plan.body["properties"]["properties"].members().size(), kMaxProperties);
  // The service replaces ${{...}}.
  const RecordField field{.max_bytes = (kMaxProperties - taken) * kMaxValueLength, .unsafe_characters = "$"};

  auto rest = encode_stored_record(job.record, field, plan.notices);
  for (std::size_t piece = 0; !rest.empty(); ++piece) {
    const auto text = first_characters(rest, kMaxValueLength);
    plan.body.slot("properties").slot("properties").set(record_property(piece), text);
    rest.erase(0, text.size());
  }
}

void read_record(const Value& resource, JobStatus& status) {
  const auto& properties = resource["properties"]["properties"];
  std::string text;
  for (std::size_t piece = 0; properties.has(record_property(piece)); ++piece) {
    text += properties[record_property(piece)].text();
  }
  set_stored_record(status, text);
}

}  // namespace train::azure_ml
