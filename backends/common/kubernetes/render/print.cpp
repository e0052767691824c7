#include "backends/common/kubernetes/render/print.hpp"

#include <vector>

#include "core/document/json.hpp"
#include "core/document/redacted.hpp"
#include "core/document/yaml.hpp"

namespace train::k8s {
namespace {

// Masking copies an object, so it is done only where there is something to hide.
struct ShownObject {
  const Value* object = nullptr;
  bool needs_masking = false;
};

std::vector<ShownObject> shown_objects(const Plan& plan, bool show_secrets) {
  std::vector<ShownObject> shown;
  const auto add_masked = [&](const Value& object) {
    shown.push_back({.object = &object, .needs_masking = !show_secrets && holds_secret(object)});
  };
  add_masked(plan.body);
  for (const auto& object : plan.owned) add_masked(object);
  for (const auto& object : plan.shared) shown.push_back({.object = &object});
  if (show_secrets) {
    for (const auto& object : plan.secrets) shown.push_back({.object = &object});
  }
  return shown;
}

}  // namespace

std::string print_objects(const Plan& plan, const PlanStyle& style) {
  const auto shown = shown_objects(plan, style.show_secrets);

  if (style.json.value_or(false)) {
    List items;
    for (const auto& [object, needs_masking] : shown) items.push_back(needs_masking ? redacted(*object) : *object);
    return to_pretty_json(Map{{"apiVersion", "v1"}, {"kind", "List"}, {"items", std::move(items)}});
  }

  Strings documents;
  for (const auto& [object, needs_masking] : shown) {
    documents.push_back(needs_masking ? to_yaml(redacted(*object)) : to_yaml(*object));
  }
  return join(documents, "---\n");
}

}  // namespace train::k8s
