#include "backends/common/kubernetes/doctor/doctor.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "backends/common/kubernetes/doctor/storage_check.hpp"
#include "backends/common/kubernetes/render/placement.hpp"
#include "backends/common/kubernetes/render/rendering.hpp"
#include "backends/common/kubernetes/settings.hpp"
#include "backends/common/kubernetes/status/diagnosis.hpp"
#include "core/catalog/machines.hpp"

namespace train::k8s {
namespace {

using enum CheckResult::Result;

class Doctor {
 public:
  Doctor(Api& api, const JobSpec& spec, const SettingValues& settings) : api_(api), spec_(spec), settings_(settings) {}

  std::vector<CheckResult> run(const std::vector<const Kind*>& kinds) {
    // The first question that needs a login, and one that every user may ask.
    allowed(kPod, "list");
    findings_.push_back({ok, "login", fmt::format("{}, context {}", api_.access().server, api_.access().context)});
    check_exists("namespace", {"Namespace", "v1", "namespaces", false}, api_.access().name_space,
                 "create it, or choose another with --namespace");
    check_rights(check_operators(kinds));
    if (settings_.has(kServiceAccount)) {
      check_exists("service account", {"ServiceAccount", "v1", "serviceaccounts"}, settings_.get(kServiceAccount),
                   "create it in this namespace");
    }
    for (const auto& name : settings_.all(kImagePullSecret))
      check_exists("secret", kSecret, name, "create it in this namespace");
    if (!spec_.queue.empty() && !api_.try_get("/apis/kueue.x-k8s.io")) {
      findings_.push_back({failure, "queue", "Kueue is not installed", "have it installed, or drop --queue"});
    }
    auto mounts = spec_.mounts;
    for (auto& mount : mounts) mount.source = apply_map(spec_.path_map, mount.source);
    for (const auto& [from, to] : spec_.path_map) {
      const auto uri = try_parse_uri(to);
      if (uri && uri->query.empty() && from != to && (uri->is_azure() || uri->kind == Uri::Kind::claim))
        mounts.push_back({to});
    }
    for (auto& finding : check_storage(api_, mounts, spec_, settings_)) findings_.push_back(std::move(finding));
    check_scratch();
    check_nodes();
    return std::move(findings_);
  }

 private:
  bool allowed(const Kind& kind, const std::string& verb, const char* subresource = "") {
    const auto slash = kind.api_version.find('/');
    const Value attributes = Map{{"namespace", api_.access().name_space},
                                 {"verb", verb},
                                 {"group", kind.api_version.substr(0, slash == std::string_view::npos ? 0 : slash)},
                                 {"resource", kind.plural},
                                 {"subresource", subresource}};
    const Kind review{"SelfSubjectAccessReview", "authorization.k8s.io/v1", "selfsubjectaccessreviews", false};
    const auto answer = api_.create(review, Map{{"apiVersion", review.api_version},
                                                {"kind", review.name},
                                                {"spec", Map{{"resourceAttributes", attributes}}}});
    return answer && (*answer)["status"]["allowed"].is_true();
  }

  void check_exists(const std::string& subject, const Kind& kind, const std::string& name, const std::string& fix) {
    try {
      findings_.push_back(api_.get(kind, name, true) ? CheckResult{ok, subject, name}
                                                     : CheckResult{failure, subject, name + " does not exist", fix});
    } catch (const ApiError& error) {
      if (!error.hidden()) throw;
      findings_.push_back({ok, subject, name + " (you may not check that it exists)"});
    }
  }

  // Returns the first kind that the cluster has.
  const Kind* check_operators(const std::vector<const Kind*>& kinds) {
    const Kind* first = nullptr;
    Strings present;
    for (const auto* kind : kinds) {
      if (!api_.serves(*kind)) continue;
      if (!first) first = kind;
      present.emplace_back(kind->name);
    }
    if (!first) {
      findings_.push_back({failure, "operator", fmt::format("the cluster has no {} or its like", kinds.at(0)->name),
                           "have the operator installed, or use --backend kubernetes"});
    } else if (*first == kJob && present.size() == 1) {
      // Not needs_job_set: a target names no program, which that would take for an image's entrypoint.
      const bool needed = !has_one_pod_shape(spec_) || (spec_.tpu && spec_.tpu->slices > 1);
      findings_.push_back({needed ? failure : warning, "operator", "the cluster has no JobSet",
                           "install it for roles of different shapes, and to restart replicas together"});
    } else {
      findings_.push_back({ok, "operator", join(present, ", ")});
    }
    return first;
  }

  void check_rights(const Kind* job_kind) {
    Strings needed;
    Strings helpful;
    const auto ask = [&](Strings& missing, const Kind& kind, const char* verbs) {
      for (const auto& verb : split(verbs, " ")) {
        if (!allowed(kind, verb)) missing.push_back(fmt::format("{} {}", verb, kind.plural));
      }
    };
    if (job_kind) ask(needed, *job_kind, "create get list watch patch delete");
    ask(needed, kPod, "list watch");
    if (!allowed(kPod, "get", "log")) needed.emplace_back("get pods/log");
    ask(needed, kConfigMap, "create get delete");
    ask(needed, kService, "create get delete");
    ask(helpful, kSecret, "create get delete");
    ask(helpful, kEvent, "list");
    const auto fix =
        "ask for a Role that grants them in " + api_.access().name_space + "; the manual's page on CI has one";
    findings_.push_back(needed.empty() ? CheckResult{ok, "rights", "all that a job needs"}
                                       : CheckResult{failure, "rights", "you may not " + join(needed, ", "), fix});
    if (!helpful.empty())
      findings_.push_back(
          {warning, "rights", "you may not " + join(helpful, ", ") + ", which --secret and diagnoses use", fix});
  }

  void check_scratch() {
    const auto classes = spec_.scratch.empty() ? std::nullopt : api_.try_list(kStorageClass, {});
    const auto is_default = [](const Value& each) {
      return annotation(each, "storageclass.kubernetes.io/is-default-class") == "true";
    };
    if (classes && std::ranges::none_of(*classes, is_default))
      findings_.push_back(
          {failure, "scratch", "the cluster has no default StorageClass", "have one marked as the default"});
  }

  void check_sizes(const List& nodes) {
    for (const auto& [kind, role] : spec_.roles) {
      const auto wanted = pod_resources(role.size);
      const auto fits = [&](const Value& node) {
        const auto& has = node["status"]["allocatable"];
        return amount_of("cpu", has["cpu"].text()) >= wanted.millicpus &&
               amount_of("memory", has["memory"].text()) >= wanted.memory_bytes;
      };
      if (std::ranges::any_of(nodes, fits)) continue;
      findings_.push_back({warning, "size", fmt::format("no node has the CPUs and memory of a {}", name_of(kind)),
                           "ask for less with --cpu and --memory, unless a pool of larger nodes grows from zero"});
    }
  }

  void check_nodes() {
    const auto nodes = api_.try_list(kNode, {});
    if (!nodes) {
      findings_.push_back({ok, "GPUs", "not checked: you may not list nodes"});
      return;
    }
    check_sizes(*nodes);
    const auto total = [&](const char* resource) {
      std::int64_t sum = 0;
      for (const auto& node : *nodes) sum += node["status"]["allocatable"][resource].integer();
      return static_cast<std::size_t>(sum);
    };
    if (uses_gpus(spec_) && total(kGpuResource) == 0) {
      findings_.push_back({warning, "GPUs", "no node offers nvidia.com/gpu",
                           "add a GPU pool and NVIDIA's device plugin, unless a pool grows from zero"});
    } else {
      findings_.push_back(
          {ok, "GPUs", fmt::format("{} on {}", count_of(total(kGpuResource), "GPU"), count_of(nodes->size(), "node"))});
    }
    if (const auto chips = total("google.com/tpu"); chips > 0) {
      findings_.push_back({ok, "TPUs", count_of(chips, "chip")});
    } else if (spec_.tpu) {
      findings_.push_back({warning, "TPUs", "no node offers google.com/tpu",
                           "add a TPU pool of this type, unless one grows from zero"});
    }
  }

  Api& api_;
  const JobSpec& spec_;
  const SettingValues& settings_;
  std::vector<CheckResult> findings_;
};

}  // namespace

std::vector<CheckResult> examine_cluster(Api& api, const JobSpec& spec, const SettingValues& settings,
                                         const std::vector<const Kind*>& kinds) {
  return Doctor(api, spec, settings).run(kinds);
}

}  // namespace train::k8s
