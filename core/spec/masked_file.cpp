#include "core/spec/masked_file.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "core/auth/logins.hpp"
#include "core/base/redaction.hpp"
#include "core/document/redacted.hpp"

namespace train {
namespace {

void refuse_masks(const Field& field, bool is_marked) {
  const auto& value = field.value();
  const bool has_mask = contains(value.text(), kMask) || contains(field.key(), kMask);
  if (has_mask && is_marked) {
    throw field.error("a secret is masked as ***, as a dry run prints it",
                      fmt::format("write the file again with --show-secrets; or put the real values back, and remove "
                                  "the key `{}`",
                                  kMaskedKey));
  }
  if (value.text() == kMask && contains(credential_variable_names(), field.key())) {
    throw field.error("the value is masked as ***, as a dry run prints it", "pass it with --secret " + field.key());
  }
  if (!value.is_list() && !value.is_map()) return;

  for (const auto& child : value.is_list() ? field.items() : field.members()) refuse_masks(child, is_marked);
}

bool holds_mask(const Value& value) {
  return contains(value.text(), kMask) || std::ranges::any_of(value.items(), holds_mask) ||
         std::ranges::any_of(value.members(), holds_mask, &Map::value_type::second);
}

}  // namespace

Value mask_job_file(Value file) {
  if (!holds_secret(file)) return file;

  auto masked = redacted(std::move(file));
  auto& members = masked.edit_members();
  // After `apiVersion`, where a reader sees it.
  members.emplace(members.begin() + 1, kMaskedKey, true);
  return masked;
}

void refuse_masked_job_file(const Field& file) {
  const auto is_mark = [](const Field& member) { return member.key() == kMaskedKey && member.boolean(); };
  refuse_masks(file, std::ranges::any_of(file.members(), is_mark));
}

bool may_hold_masked_secret(const Value& file) {
  return file.has("secrets") && !file.has(kMaskedKey) && holds_mask(file);
}

}  // namespace train
