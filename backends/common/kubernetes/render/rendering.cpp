#include "backends/common/kubernetes/render/rendering.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "backends/common/kubernetes/labels.hpp"
#include "backends/common/kubernetes/settings.hpp"
#include "core/spec/names.hpp"
#include "core/spec/replicas.hpp"

namespace train::k8s {
namespace {

bool same_pod_shape(const JobSpec& spec, RoleKind a, RoleKind b) {
  return spec.roles.at(a).size == spec.roles.at(b).size && image_of(spec, a) == image_of(spec, b) &&
         program_of(spec, a) == program_of(spec, b) && args_of(spec, a) == args_of(spec, b) &&
         role_variables(spec, a) == role_variables(spec, b);
}

void check_names(const JobSpec& spec, const SettingValues& settings) {
  for (const auto& [key, value] : spec.labels) {
    if (!is_alnum(key.back()) || (!value.empty() && (!is_alnum(value.front()) || !is_alnum(value.back())))) {
      throw usage_error(fmt::format("Kubernetes refuses the label '{}={}'", key, value),
                        "start and end both parts with a letter or digit");
    }
  }
  const auto check = [](std::string_view flag, const std::string& name, std::string_view others) {
    if (name.empty() ||
        (only_alnum_or(name, others) && lower(name) == name && is_alnum(name.front()) && is_alnum(name.back())))
      return;
    throw usage_error(fmt::format("--{}: '{}' is not a Kubernetes name", flag, name),
                      "use lower-case letters, digits and -");
  };
  check(kNamespace.name, settings.get(kNamespace), "-");
  check(kServiceAccount.name, settings.get(kServiceAccount), "-.");
  check("queue", spec.queue, "-.");
  check("storage-secret", spec.storage_secret, "-.");
  for (const auto& secret : settings.all(kImagePullSecret)) check(kImagePullSecret.name, secret, "-.");
  for (const auto& mount : spec.mounts) {
    if (const auto uri = parse_uri(mount.source); uri.kind == Uri::Kind::claim) check("mount", uri.container, "-.");
  }
}

}  // namespace

std::vector<PodGroup> group_per_role(const JobSpec& spec) {
  std::vector<PodGroup> groups;
  for (const auto& [kind, role] : spec.roles)
    groups.push_back({name_of(kind), kind, first_rank(spec, kind), role.replicas});
  return groups;
}

PodGroup single_group(const JobSpec& spec, std::string name) {
  return {std::move(name), spec.roles.begin()->first, 0, replica_count(spec)};
}

bool has_one_pod_shape(const JobSpec& spec) {
  return std::ranges::all_of(
      spec.roles, [&](const auto& role) { return same_pod_shape(spec, role.first, spec.roles.begin()->first); });
}

std::string annotation_field(std::string_view key) { return fmt::format("metadata.annotations['{}']", key); }

Rendering::Rendering(const Job& job, const SettingValues& settings, Layout layout)
    : job_(job), spec_(job.spec), settings_(settings), layout_(std::move(layout)), name_(dns_name(spec_.name)) {
  check_names(spec_, settings);
  addresses_.rendezvous_port = std::to_string(layout_.rendezvous_port);
  const bool alone = replica_count(spec_) == 1;
  for (const auto& group : layout_.groups) {
    for (int pod = 0; pod < group.jobs * group.pods; ++pod) {
      const auto host = alone ? "127.0.0.1" : layout_.host(group, pod / group.pods, pod % group.pods);
      addresses_.hosts.push_back(fmt::format("{}:{}", host, kTensorFlowPort));
    }
  }
  if (sets_tf_config(spec_) && std::ssize(join(addresses_.hosts, "\",\"")) > 127 * kKiB) {
    throw usage_error(
        fmt::format("TF_CONFIG for {} replicas is longer than a variable can be (128 KiB)", replica_count(spec_)),
        "use fewer replicas or a shorter name, or name another --framework");
  }
  launcher_ = needs_launcher();
  add_code();
  add_secret();
  add_storage();
}

bool Rendering::has_one_role(const PodGroup& group) const {
  return group.first_rank + group.pods * group.jobs <=
         first_rank(spec_, group.role) + spec_.roles.at(group.role).replicas;
}

// Without the launcher, a pod knows its index but can do no arithmetic on it.
bool Rendering::needs_launcher() const {
  return std::ranges::any_of(layout_.groups, [&](const PodGroup& group) {
    const bool rank_is_known = group.jobs == 1 && has_one_role(group) && (group.pods == 1 || group.first_rank == 0);
    const auto& program = program_of(spec_, group.role);
    // It also passes SIGTERM on to a shell's children, and keeps an eviction from passing for success.
    const bool shell_stays =
        program.kind == Program::Kind::shell && program.words[0].find_first_of(";&|(\n") != std::string::npos;
    return !program.is_entrypoint() && (needs_preparation(spec_, job_.bundle) || !rank_is_known ||
                                        !layout_.can_share_processes || shell_stays || spec_.spot);
  });
}

Value Rendering::metadata(const std::string& name) const {
  Value metadata;
  metadata.set_if("name", name);
  if (!name.empty()) metadata.set_if("namespace", settings_.get(kNamespace));
  auto labels = spec_.labels;
  labels.insert({{kManagedBy, "train"}, {kJobLabel, name_}});
  metadata.set("labels", labels);
  return metadata;
}

Value Rendering::object(const Kind& kind, const std::string& name) const {
  return Map{{"apiVersion", kind.api_version}, {"kind", kind.name}, {"metadata", metadata(name)}};
}

void Rendering::add_headless_service() {
  auto service = object(kService, name_);
  service.set("spec",
              Map{{"clusterIP", "None"}, {"publishNotReadyAddresses", true}, {"selector", Map{{kJobLabel, name_}}}});
  plan_.owned.insert(plan_.owned.begin(), std::move(service));
}

Plan Rendering::finish(Value spec, const StringMap& annotations) {
  Strings objects;
  for (const auto* list : {&plan_.owned, &plan_.secrets}) {
    for (const auto& companion : *list) objects.push_back(companion["kind"].text() + "/" + name_of_object(companion));
  }
  Value marks = annotations;
  marks.set(kFormat, kFormatVersion);
  marks.set(kName, spec_.name);
  marks.set(kDigest, job_.identity.digest);
  marks.set(kParts, job_.identity.parts);
  marks.set(kRoles, role_layout(spec_));
  marks.set_if(kObjects, join(objects, ","));
  Strings secret_names;
  for (const auto& [name, value] : job_.secret_values) secret_names.push_back(name);
  marks.set_if(kSecretNames, join(secret_names, ","));

  plan_.body = object(*layout_.kind, name_);
  plan_.body.slot("metadata").slot("labels").set_if(kQueueLabel, spec_.queue);
  plan_.body.slot("metadata").set("annotations", std::move(marks));
  plan_.body.set("spec", std::move(spec));
  if (!objects.empty()) plan_.submit_only_steps.push_back("make the job the owner of " + join(objects, ", "));
  return std::move(plan_);
}

}  // namespace train::k8s
