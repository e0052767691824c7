#include "core/backend/plan.hpp"

#include <utility>

#include "core/base/error.hpp"
#include "core/document/json.hpp"
#include "core/document/redacted.hpp"
#include "core/document/yaml.hpp"

namespace train {
namespace {

std::string print_body(const Plan& plan, bool as_json, bool show_secrets) {
  const auto body = show_secrets ? plan.body : redacted(plan.body);
  return as_json ? to_pretty_json(body) : to_yaml(body);
}

Value* find_object(Plan& plan, const PlanPath& path) {
  if (path.section == PlanPath::Section::body) return &plan.body;
  auto& objects = path.section == PlanPath::Section::secrets ? plan.secrets : plan.shared;
  return path.object < objects.size() ? &objects[path.object] : nullptr;
}

// `key` is a map's key, or a position in a list.
Value* find_child(Value& parent, const std::string& key) {
  if (!parent.is_list()) return parent.has(key) ? &parent.slot(key) : nullptr;

  const auto position = to_integer(key).value_or(-1);
  if (position < 0 || position >= std::ssize(parent.items())) return nullptr;
  return &parent.edit_items()[static_cast<std::size_t>(position)];
}

}  // namespace

std::string print_body_as_json(const Plan& plan, const PlanStyle& style) {
  return print_body(plan, style.json.value_or(true), style.show_secrets);
}

std::string print_body_as_yaml(const Plan& plan, const PlanStyle& style) {
  return print_body(plan, style.json.value_or(false), style.show_secrets);
}

Value* find_in_plan(Plan& plan, const PlanPath& path) {
  Value* value = find_object(plan, path);
  for (const auto& key : path.keys) {
    if (!value) break;
    value = find_child(*value, key);
  }
  return value;
}

void reserve_secret(Plan& plan, PlanPath path, SecretLookup lookup) {
  if (path.keys.empty()) throw Error(ErrorKind::bug, "a secret cannot replace a whole object of the plan");
  auto path_of_parent = path;
  path_of_parent.keys.pop_back();
  Value* parent = find_in_plan(plan, path_of_parent);
  if (!parent) throw Error(ErrorKind::bug, "the plan has no place for a secret at " + join(path.keys, "."));

  parent->set(path.keys.back(), lookup.placeholder);
  plan.secret_slots.push_back({std::move(path), std::move(lookup)});
}

Value record_with_code_location(const Job& job, const Plan& plan) {
  auto record = job.record;
  if (!job.archive || !record.has("code")) return record;
  for (const auto& upload : plan.uploads) {
    if (upload.file == job.archive->file) record.slot("code").set("location", upload.uri.text());
  }
  return record;
}

}  // namespace train
