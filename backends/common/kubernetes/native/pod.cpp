#include "backends/common/kubernetes/native/pod.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "backends/common/kubernetes/labels.hpp"
#include "backends/common/kubernetes/native/program.hpp"
#include "backends/common/kubernetes/native/resources.hpp"
#include "backends/common/kubernetes/native/variables.hpp"
#include "backends/common/kubernetes/native/volumes.hpp"
#include "core/spec/overlay_file.hpp"

namespace train::k8s {
namespace {

// clang-format off
const Strings kPodSpecKeys{
    "activeDeadlineSeconds", "affinity", "automountServiceAccountToken", "containers", "dnsConfig", "dnsPolicy",
    "enableServiceLinks", "ephemeralContainers", "hostAliases", "hostIPC", "hostNetwork", "hostPID", "hostUsers",
    "hostname", "hostnameOverride", "imagePullSecrets", "initContainers", "nodeName", "nodeSelector", "os", "overhead",
    "preemptionPolicy", "priority", "priorityClassName", "readinessGates", "resourceClaims", "resources",
    "restartPolicy", "runtimeClassName", "schedulerName", "schedulingGates", "schedulingGroup", "securityContext",
    "serviceAccount", "serviceAccountName", "setHostnameAsFQDN", "shareProcessNamespace", "subdomain",
    "terminationGracePeriodSeconds", "tolerations", "topologySpreadConstraints", "volumes"};
const Strings kContainerKeys{
    "args", "command", "env", "envFrom", "image", "imagePullPolicy", "lifecycle", "livenessProbe", "name", "ports",
    "readinessProbe", "resizePolicy", "resources", "restartPolicy", "restartPolicyRules", "securityContext",
    "startupProbe", "stdin", "stdinOnce", "terminationMessagePath", "terminationMessagePolicy", "tty", "volumeDevices",
    "volumeMounts", "workingDir"};
// clang-format on

// What the server fills in, and so `kubectl get` prints.
bool is_default_value(const Field& field) {
  static const StringMap kDefaults{{"dnsPolicy", "ClusterFirst"},
                                   {"schedulerName", "default-scheduler"},
                                   {"terminationGracePeriodSeconds", "30"},
                                   {"terminationMessagePath", "/dev/termination-log"},
                                   {"terminationMessagePolicy", "File"}};
  return field.value().empty() || (field.value().is_scalar() && lookup(kDefaults, field.key()) == field.value().text());
}

std::size_t index_of_main_container(const std::vector<Field>& containers, const Value& pod_template,
                                    const std::string& usual_name) {
  for (const auto& name : {usual_name, pod_template["metadata"]["annotations"][kMainContainer].text()}) {
    const auto is_named = [&](const Field& container) { return container.value()["name"].text() == name; };
    const auto found = std::ranges::find_if(containers, is_named);
    if (!name.empty() && found != containers.end()) return static_cast<std::size_t>(found - containers.begin());
  }
  return 0;
}

void read_pod_metadata(const Field& metadata, PodImport& pod) {
  const auto fields = metadata_fields(metadata);
  for (const auto* key : {"labels", "annotations"}) {
    for (const auto& member : fields.members(key)) {
      if (is_bookkeeping(member) || (member.key() == kTpuVersionAnnotation && pod.import.spec.tpu)) continue;
      if (pod.import.is_at_home()) {
        pod.pod.role.overlay.slot("metadata").slot(key).set(member.key(), member.text());
      } else {
        pod.import.ignore(member);
      }
    }
  }
  for (const auto& field : fields.unread()) pod.import.ignore(field, "the job's controller makes the pods");
}

void read_init_container(const Field& container, PodImport& pod) {
  const bool is_sidecar = container.value()["restartPolicy"].text() == "Always";
  if (pod.import.is_at_home()) {
    pod.pod_overlay().slot("initContainers").push(with_file_variables(container, pod));
  } else if (is_sidecar) {
    pod.import.ignore(container, "only a pod can have a sidecar");
  } else {
    throw container.error("only a pod can run another container before the program",
                          "move its commands to --setup, and remove it from the file");
  }
}

// A job would otherwise never end.
void read_sidecar(const Field& container, PodImport& pod) {
  if (!pod.import.is_at_home()) {
    pod.import.ignore(container, "only a pod can have a sidecar");
    return;
  }
  auto sidecar = with_file_variables(container, pod);
  sidecar.set("restartPolicy", "Always");
  pod.pod_overlay().slot("initContainers").push(std::move(sidecar));
  pod.import.job.notices.note(fmt::format("{}: {} runs as a sidecar, which is stopped when the program ends",
                                          container.location(), container.value()["name"].text()));
}

// train gives the pods a Service of its own.
void drop_subdomain(const Field& subdomain, PodImport& pod) {
  pod.manifest.use("Service", subdomain.text());
  pod.import.ignore(subdomain, "replicas find each other through MASTER_ADDR and TF_CONFIG");
}

void read_other_pod_fields(const Fields& fields, PodImport& pod) {
  pod.pod.restart_policy = fields["restartPolicy"];
  if (const auto field = fields["subdomain"]) drop_subdomain(*field, pod);
  if (const auto field = fields["terminationGracePeriodSeconds"]; field && !is_default_value(*field)) {
    auto& period = pod.import.spec.grace_period;
    period = std::max(period.value_or(Seconds(0)), field->parsed(parse_duration));
  }
  for (const auto& field : fields.unread()) {
    if (!is_default_value(field)) pod.keep_in_pod(field);
  }
}

void read_other_container_fields(const Fields& fields, PodImport& pod) {
  fields.pass_over("name");
  for (const auto& field : fields.unread()) {
    if (is_default_value(field)) continue;
    const bool changes_what_runs = field.key() == "volumeDevices" || field.value().has("postStart");
    if (changes_what_runs && !pod.import.is_at_home()) {
      throw field.error("only a pod can have this", "remove it from the file, or run the job on Kubernetes");
    }
    pod.keep_in_container(field);
  }
}

}  // namespace

void PodImport::keep_in_pod(const Field& field) {
  if (import.is_at_home()) {
    pod_overlay().set(field.key(), field.value());
  } else {
    import.ignore(field);
  }
}

void PodImport::keep_in_container(const Field& field) {
  if (import.is_at_home()) {
    container_overlay().set(field.key(), field.value());
  } else {
    import.ignore(field);
  }
}

// In an overlay, a container without a name is the program's.
Value& PodImport::container_overlay() {
  auto& containers = pod_overlay().slot("containers").edit_items();
  return containers.empty() ? containers.emplace_back(Map()) : containers.front();
}

LateText PodImport::text_of(const Field& field) const {
  auto text = field.parsed([&](const std::string& written) { return LateText::parse(written, variables); });
  for (const auto& [name, replacement] : new_names) text.replace_name(name, replacement);
  return text;
}

ImportedPod read_pod_template(const Field& pod_template, const PodSetting& setting, Manifest& manifest,
                              JobImport& import) {
  read_overlay(pod_template);  // refuses no-break spaces, which an overlay would pass on
  const auto template_fields = native_fields(pod_template, {"metadata", "spec", "apiVersion", "kind"});
  const auto pod_fields = native_fields(template_fields.required("spec"), kPodSpecKeys);
  auto others = pod_fields.required("containers").items();
  if (others.empty()) throw pod_fields.required("containers").error("there is no container");
  const auto main = others.begin() + static_cast<std::ptrdiff_t>(
                                         index_of_main_container(others, pod_template.value(), setting.container));
  const auto container = native_fields(*main, kContainerKeys);
  others.erase(main);

  PodImport pod{.import = import, .manifest = manifest, .setting = setting};
  pod.pod.kind = setting.role;
  pod.pod.role.replicas = setting.replicas;
  pod.has_command = !container.items("command").empty();
  container.read("image", pod.pod.role.image);
  if (names_project_file(container) || import.runs_here()) import.job.needs_project = true;
  for (const auto& host : setting.first_host) pod.new_names.emplace_back(host, LateText::variable("MASTER_ADDR"));

  const auto init_containers = pod_fields.items("initContainers");
  for (const auto& each : init_containers) read_init_container(each, pod);
  for (const auto& each : others) read_sidecar(each, pod);
  others.insert(others.end(), init_containers.begin(), init_containers.end());

  // Each of these can change what the next one's text stands for.
  read_volumes(pod_fields, container, others, pod);
  read_variables(container, pod);
  read_program(container, pod);

  read_resources(container, pod_fields, pod_template.value()["metadata"], pod);
  if (const auto metadata = template_fields["metadata"]) read_pod_metadata(*metadata, pod);
  read_other_container_fields(container, pod);
  read_other_pod_fields(pod_fields, pod);
  return std::move(pod.pod);
}

}  // namespace train::k8s
