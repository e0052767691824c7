#include "backends/common/kubernetes/native/variables.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "core/base/digest.hpp"
#include "core/base/redaction.hpp"
#include "core/spec/names.hpp"

namespace train::k8s {
namespace {

StringMap data_of_config_map(const Field& config_map) { return config_map.member("data").text_map(); }

StringMap data_of_secret(const Field& secret) {
  auto data = secret.member("stringData").text_map();
  for (const auto& entry : secret.member("data").members()) {
    const auto value = from_base64(trim(entry.text()));
    if (!value) throw entry.error("the value is not base64");
    data.emplace(entry.key(), *value);
  }
  for (const auto& [key, value] : data) register_secret(value);
  return data;
}

void keep_variable(Value variable, PodImport& pod) {
  pod.variables[variable["name"].text()] = LateText::variable(variable["name"].text());
  pod.container_overlay().slot("env").push(std::move(variable));
}

void set_variable(const Field& field, const std::string& name, const LateText& value, PodImport& pod) {
  auto& import = pod.import;
  // It is what train sets, as when MASTER_ADDR named the first pod.
  if (value == LateText::variable(name)) return;
  // The command line beats the file, also where the file refers to the variable.
  if (import.request().typed_variables.contains(name)) {
    pod.variables[name] = LateText::plain(import.given().env.at(name));
    return;
  }

  if (!value.has_variables()) {
    import.add_variable(field, name, value.plain_text(), pod.pod.role.env);
    const bool is_secret = import.spec.secrets.contains(name) || import.given().secrets.contains(name);
    pod.variables[name] = is_secret ? LateText::variable(name) : value;
  } else if (pod.has_command && is_variable_name(name)) {
    pod.prelude.add(fmt::format("export {}={}", name, value.as_shell_word()));
    pod.variables[name] = LateText::variable(name);
  } else if (import.is_at_home()) {
    keep_variable(Map{{"name", name}, {"value", value.for_kubelet()}}, pod);
  } else {
    throw field.error("only a pod can make a variable of others for an image's entrypoint", "add a `command`");
  }
}

void set_secret(const std::string& name, const std::string& value, PodImport& pod) {
  pod.import.add_secret(name, value);
  pod.variables[name] = LateText::variable(name);
}

// Only the cluster has the value.
void refer_to_cluster(const Field& variable, const std::string& name, const char* flag, PodImport& pod) {
  auto& import = pod.import;
  pod.variables[name] = LateText::variable(name);
  if (import.given().env.contains(name) || import.given().secrets.contains(name)) return;
  if (import.is_at_home()) {
    keep_variable(variable.value(), pod);
    return;
  }

  const auto& source = variable.value()["valueFrom"].members().front().second;
  if (source["optional"].is_true()) {
    import.ignore(variable, "its value is in the cluster");
  } else {
    import.require(variable, fmt::format("the value of {} is in the cluster", name),
                   fmt::format(fmt::runtime(flag), name));
  }
}

void read_key_reference(const Field& variable, const std::string& name, const Field& reference, PodImport& pod) {
  const auto fields = native_fields(reference, {"name", "key", "optional"});
  const auto& object_name = fields.required("name").text();
  const auto key = fields.required("key");
  const bool is_optional = reference.value()["optional"].is_true();
  const bool is_secret = reference.key() == "secretKeyRef";

  if (const auto object = pod.manifest.use(is_secret ? "Secret" : "ConfigMap", object_name)) {
    const auto data = is_secret ? data_of_secret(*object) : data_of_config_map(*object);
    if (!data.contains(key.text()) && is_optional) return;
    if (!data.contains(key.text())) throw key.error(fmt::format("{} has no key {}", object_name, key.text()));
    if (is_secret) set_secret(name, data.at(key.text()), pod);
    if (!is_secret) set_variable(variable, name, LateText::plain(data.at(key.text())), pod);
    return;
  }

  const auto& given = pod.import.given();
  const bool is_given = given.env.contains(name) || given.secrets.contains(name);
  if (is_secret && !is_optional && !is_given && pod.import.is_at_home() && is_variable_name(name)) {
    pod.import.spec.secrets[name] = {.secret = object_name, .key = key.text()};
    pod.variables[name] = LateText::variable(name);
  } else {
    refer_to_cluster(variable, name, is_secret ? "export it, and give --secret {}" : "give --env {}=VALUE", pod);
  }
}

void read_field_reference(const Field& variable, const std::string& name, const Field& reference, PodImport& pod) {
  const auto fields = native_fields(reference, {"apiVersion", "fieldPath"});
  const auto& path = fields.required("fieldPath").text();
  static const StringMap kStandIns{{"metadata.name", "$(hostname)"},
                                   {"spec.nodeName", "$(hostname)"},
                                   {"status.podIP", "$(hostname -i | cut -d ' ' -f 1)"}};

  if (pod.setting.fields.contains(path)) {
    set_variable(variable, name, pod.setting.fields.at(path), pod);
  } else if (!pod.import.is_at_home() && pod.has_command && kStandIns.contains(path) && is_variable_name(name)) {
    pod.prelude.set(name, kStandIns.at(path));
    pod.variables[name] = LateText::variable(name);
  } else {
    refer_to_cluster(variable, name, "give --env {}=VALUE", pod);
  }
}

void read_variable(const Field& variable, PodImport& pod) {
  const auto fields = native_fields(variable, {"name", "value", "valueFrom"});
  const auto& name = fields.required("name").text();
  const auto source = fields["valueFrom"];
  if (!source) {
    const auto value = fields["value"];
    set_variable(variable, name, value ? pod.text_of(*value) : LateText(), pod);
    return;
  }

  if (const auto value = fields["value"]) throw value->error("a variable has either a value or a valueFrom");
  const auto sources =
      native_fields(*source, {"configMapKeyRef", "secretKeyRef", "fieldRef", "resourceFieldRef", "fileKeyRef"})
          .unread();
  if (sources.size() != 1) throw source->error("expected one source, such as secretKeyRef");
  const auto& reference = sources.front();
  if (reference.key() == "fieldRef") {
    read_field_reference(variable, name, reference, pod);
  } else if (reference.key() == "configMapKeyRef" || reference.key() == "secretKeyRef") {
    read_key_reference(variable, name, reference, pod);
  } else {
    refer_to_cluster(variable, name, "give --env {}=VALUE", pod);
  }
}

void read_variables_from(const Field& source, PodImport& pod) {
  const auto fields = native_fields(source, {"configMapRef", "secretRef", "prefix"});
  std::string prefix;
  fields.read("prefix", prefix);
  const auto references = fields.unread();
  if (references.size() != 1) throw source.error("expected one of configMapRef and secretRef");

  const bool is_secret = references.front().key() == "secretRef";
  const auto name = native_fields(references.front(), {"name", "optional"}).required("name").text();
  const auto object = pod.manifest.use(is_secret ? "Secret" : "ConfigMap", name);
  if (object && is_secret) {
    for (const auto& [key, value] : data_of_secret(*object)) set_secret(prefix + key, value, pod);
  } else if (object) {
    for (const auto& [key, value] : data_of_config_map(*object)) {
      set_variable(source, prefix + key, LateText::plain(value), pod);
    }
  } else if (pod.import.is_at_home()) {
    pod.container_overlay().slot("envFrom").push(source.value());
  } else {
    pod.import.ignore(source, fmt::format("{} is in the cluster; give its variables with --env or --secret", name));
  }
}

void add_controller_variables(PodImport& pod) {
  const auto& setting = pod.setting;
  for (const auto& name : setting.common_variables) pod.variables[name] = LateText::variable(name);

  const auto is_destination = [&](const std::string& backend) { return pod.import.goes_to(backend); };
  const bool controller_sets_them = std::ranges::any_of(setting.backends_with_own_variables, is_destination);
  for (const auto& [name, expression] : setting.own_variables) {
    pod.variables[name] = LateText::variable(name);
    if (controller_sets_them) continue;
    if (pod.has_command) {
      pod.prelude.set(name, expression);
    } else {
      pod.import.job.notices.ignored(fmt::format("an image's own entrypoint gets no {} here; add a `command`", name));
    }
  }
}

// Nothing tells which variables an object in the cluster holds, so any name in capitals may be one.
void expect_unknown_variables(const Fields& container, PodImport& pod) {
  for (const auto* key : {"command", "args", "env"}) {
    for (const auto& item : container.items(key)) {
      const auto& text = item.value().is_map() ? item.value()["value"].text() : item.value().text();
      for (const auto& piece : split(text, "$(")) {
        const auto name = cut(piece, ")").first;
        if (is_variable_name(name) && upper(name) == name) pod.variables.emplace(name, LateText::variable(name));
      }
    }
  }
}

}  // namespace

void read_variables(const Fields& container, PodImport& pod) {
  add_controller_variables(pod);
  for (const auto& source : container.items("envFrom")) read_variables_from(source, pod);
  if (pod.pod.role.overlay["spec"]["containers"].first().has("envFrom")) expect_unknown_variables(container, pod);
  for (const auto& variable : container.items("env")) read_variable(variable, pod);
}

Value with_file_variables(const Field& container, PodImport& pod) {
  auto copy = container.value();
  List variables;
  List sources;
  for (const auto& source : copy["envFrom"].items()) {
    const auto config_map = pod.manifest.use("ConfigMap", source["configMapRef"]["name"].text());
    if (!config_map) sources.push_back(source);
    for (const auto& [key, value] : config_map ? data_of_config_map(*config_map) : StringMap()) {
      variables.emplace_back(
          Map{{"name", source["prefix"].text() + key}, {"value", LateText::plain(value).for_kubelet()}});
    }
  }

  for (auto variable : copy["env"].items()) {
    const auto reference = variable["valueFrom"]["configMapKeyRef"];
    if (const auto config_map = pod.manifest.use("ConfigMap", reference["name"].text())) {
      variable.erase("valueFrom");
      variable.set("value",
                   LateText::plain(lookup(data_of_config_map(*config_map), reference["key"].text())).for_kubelet());
    }
    // It stays in the manifest, but no output shows it.
    if (looks_like_credential(variable["name"].text(), variable["value"].text()))
      register_secret(variable["value"].text());
    variables.push_back(std::move(variable));
  }

  copy.erase("envFrom");
  copy.erase("env");
  copy.set_unless_empty("envFrom", std::move(sources));
  copy.set_unless_empty("env", std::move(variables));
  return copy;
}

}  // namespace train::k8s
