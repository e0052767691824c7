#include "core/submit/recorded_masks.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "core/base/error.hpp"
#include "core/base/redaction.hpp"
#include "core/spec/masked_file.hpp"
#include "core/spec/spec_file.hpp"

namespace train {
namespace {

// Unlike the mask itself, this is in no text of a user's.
constexpr std::string_view kMaskTag = "train-masked-secret";

void tag_masks(Value& value) {
  if (value.type() == Value::Type::string) value = replace_all(value.text(), kMask, kMaskTag);
  if (value.is_list()) std::ranges::for_each(value.edit_items(), tag_masks);
  if (!value.is_map()) return;
  for (auto& [key, member] : value.edit_members()) {
    key = replace_all(key, kMask, kMaskTag);
    tag_masks(member);
  }
}

// The keys that lead to the first tag. Nothing if there is none.
std::optional<Strings> find_mask_tag(const Value& value) {
  if (contains(value.text(), kMaskTag)) return Strings();
  for (const auto& item : value.items()) {
    if (auto keys = find_mask_tag(item)) return keys;
  }
  for (const auto& [key, member] : value.members()) {
    if (contains(key, kMaskTag)) return Strings();
    auto keys = find_mask_tag(member);
    if (!keys) continue;
    keys->insert(keys->begin(), key);
    return keys;
  }
  return std::nullopt;
}

std::string hint_for_masked(const Strings& keys) {
  if (keys.empty()) return "";
  if (contains(keys, "env"))
    return fmt::format("give --env {0}=VALUE, or export it and give --secret {0}", keys.back());
  if (keys.back() == "args") return "give all the arguments again, with --args A,B,...";

  static const StringMap kFlagByKey{
      {"command", "command"}, {"image", "image"}, {"jobDir", "job-dir"},  {"packages", "packages"},
      {"setup", "setup"},     {"shell", "shell"}, {"labels", "labels"},   {"stagingBucket", "staging-bucket"},
      {"mounts", "mount"},    {"map", "map"},     {"overlay", "overlay"}, {"module", "module-name"}};
  for (const auto& key : keys) {
    if (kFlagByKey.contains(key)) return "give it again, with --" + kFlagByKey.at(key);
  }
  return "submit the job again from its source folder";
}

}  // namespace

Value with_masks_tagged(Value file) {
  if (!file.has(kMaskedKey)) return file;
  file.erase(kMaskedKey);
  tag_masks(file);
  return file;
}

void refuse_tagged_masks(const JobSpec& spec, const std::string& job_name) {
  const auto keys = find_mask_tag(write_spec(spec));
  if (!keys) return;
  throw usage_error(fmt::format("a secret in `{}` is masked in the record of job {}", join(*keys, "."), job_name),
                    hint_for_masked(*keys));
}

}  // namespace train
