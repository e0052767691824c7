#include "backends/common/kubernetes/render/print.hpp"

#include "core/document/json.hpp"
#include "core/document/redacted.hpp"
#include "core/document/yaml.hpp"

namespace train::k8s {

std::string print_objects(const Plan& plan, const PlanStyle& style) {
  const auto shown = [&](const Value& value) { return style.show_secrets ? value : redacted(value); };

  List objects;
  objects.push_back(shown(plan.body));
  for (const auto& object : plan.owned) objects.push_back(shown(object));
  objects.insert(objects.end(), plan.shared.begin(), plan.shared.end());
  if (style.show_secrets) objects.insert(objects.end(), plan.secrets.begin(), plan.secrets.end());

  if (style.json.value_or(false)) {
    return to_pretty_json(Map{{"apiVersion", "v1"}, {"kind", "List"}, {"items", std::move(objects)}});
  }

  Strings documents;
  for (const auto& object : objects) documents.push_back(to_yaml(object));
  return join(documents, "---\n");
}

}  // namespace train::k8s
