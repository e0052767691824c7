#include "core/backend/plan.hpp"

#include "core/base/redaction.hpp"
#include "core/document/json.hpp"
#include "core/document/yaml.hpp"

namespace train {

Value redacted(Value value) {
  if (value.type() == Value::Type::string) return redact(value.text());
  if (value.is_list()) {
    for (auto& item : value.edit_items()) item = redacted(std::move(item));
  } else if (value.is_map()) {
    for (auto& [key, member] : value.edit_members()) member = redacted(std::move(member));
  }
  return value;
}

std::string print_plan(const Plan& plan, const PlanStyle& style) {
  const auto shown = [&](const Value& value) { return style.show_secrets ? value : redacted(value); };
  const bool json = style.json.value_or(plan.form == Plan::Form::json);
  if (plan.form != Plan::Form::kubernetes_objects)
    return json ? to_pretty_json(shown(plan.body)) : to_yaml(shown(plan.body));

  List objects(1, shown(plan.body));
  for (const auto& companion : plan.owned) objects.push_back(shown(companion));
  objects.insert(objects.end(), plan.shared.begin(), plan.shared.end());
  if (style.show_secrets) objects.insert(objects.end(), plan.secrets.begin(), plan.secrets.end());
  if (json) return to_pretty_json(Map{{"apiVersion", "v1"}, {"kind", "List"}, {"items", std::move(objects)}});
  Strings documents;
  for (const auto& object : objects) documents.push_back(to_yaml(object));
  return join(documents, "---\n");
}

}  // namespace train
