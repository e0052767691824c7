#include "backends/common/kubernetes/native/job_set.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <memory>

#include "backends/common/kubernetes/labels.hpp"
#include "backends/common/kubernetes/native/batch_job.hpp"
#include "backends/common/kubernetes/native/roles.hpp"
#include "backends/common/kubernetes/render/layout.hpp"

namespace train::k8s {
namespace {

RoleKind role_of_replicated_job(const std::string& name, int pods, bool is_first_of_several) {
  if (contains({"ps", "parameter-server", "parameter-servers"}, name)) return RoleKind::ps;
  if (name == "evaluator") return RoleKind::evaluator;
  const bool is_called_first = contains({"chief", "master", "leader", "driver", "coordinator", "head"}, name);
  const bool is_chief = pods == 1 && (is_called_first || (is_first_of_several && !name.starts_with("worker")));
  return is_chief ? RoleKind::chief : RoleKind::worker;
}

class JobSetReader {
 public:
  JobSetReader(Manifest& manifest, JobImport& import)
      : fields_(
            native_fields(manifest.read_envelope({"jobset.x-k8s.io"}, import),
                          {"replicatedJobs", "network", "successPolicy", "failurePolicy", "startupPolicy",
                           "coordinator", "suspend", "managedBy", "ttlSecondsAfterFinished", "volumeClaimPolicies"})),
        manifest_(manifest),
        import_(import),
        subdomain_(manifest.job_name()) {}

  void read() {
    if (const auto field = fields_["volumeClaimPolicies"]) {
      throw field->error("train does not create a JobSet's PVCs", "add them to the file as PersistentVolumeClaims");
    }
    if (const auto field = fields_["network"]) read_network(*field);

    const auto groups = fields_.required("replicatedJobs").items();
    for (const auto& group : groups) add_group(group, groups.size() > 1 && groups_.empty());
    if (groups_.empty()) throw fields_.required("replicatedJobs").error("there is no Job");
    std::ranges::sort(groups_, {}, &Group::role);

    std::vector<ImportedPod> pods;
    for (auto& group : groups_) pods.push_back(group.spec->read(setting_of(group), {.copies = group.jobs}, manifest_));
    if (import_.spec.tpu) import_.spec.tpu->slices = groups_.front().jobs;
    add_roles(std::move(pods), import_);

    read_policies();
    read_lifetime(fields_, import_);
    import_.ignore_unread(fields_);
  }

 private:
  struct Group {
    std::string name;
    RoleKind role;
    int jobs;
    std::unique_ptr<JobSpecReader> spec;
  };

  void read_network(const Field& network) {
    const auto fields = native_fields(network, {"subdomain", "enableDNSHostnames", "publishNotReadyAddresses"});
    if (const auto field = fields["subdomain"]) {
      subdomain_ = field->text();
      import_.ignore(*field, "replicas find each other through MASTER_ADDR and TF_CONFIG");
    }
    for (const auto& field : fields.unread()) {
      if (!field.boolean()) import_.ignore(field, "replicas can always find each other");
    }
  }

  void add_group(const Field& group, bool is_first_of_several) {
    const auto fields = native_fields(group, {"name", "replicas", "template", "dependsOn", "groupName"});
    if (const auto field = fields["dependsOn"]) {
      throw field->error("a job's replicas all start at once", "submit the steps as jobs of their own, with --wait");
    }
    const auto job_template = native_fields(fields.required("template"), {"metadata", "spec"});
    const auto metadata = job_template["metadata"];
    for (const auto& field : metadata ? metadata_fields(*metadata).unread() : std::vector<Field>()) {
      import_.ignore(field, "only the metadata of pods is kept");
    }

    const auto& name = fields.required("name").text();
    const int jobs = count_under(fields, "replicas", 1, 1);
    auto spec = std::make_unique<JobSpecReader>(job_template.required("spec"), /*is_indexed_by_default=*/true, import_);
    const auto role = role_of_replicated_job(name, jobs * spec->pods(), is_first_of_several);
    if (const auto other = std::ranges::find(groups_, role, &Group::role); other != groups_.end()) {
      throw group.error(fmt::format("both {} and {} would be the job's {} role", other->name, name, name_of(role)),
                        "a job has up to four roles: name them chief, worker, ps and evaluator");
    }
    if (group.value()["groupName"].text() == "default") fields.pass_over("groupName");
    import_.ignore_unread(fields);
    groups_.push_back({.name = name, .role = role, .jobs = jobs, .spec = std::move(spec)});
  }

  [[nodiscard]] PodSetting setting_of(const Group& group) const {
    const auto first_host = fmt::format("{}-{}-0-0.{}", manifest_.job_name(), groups_.front().name, subdomain_);
    PodSetting setting{.role = group.role, .first_host = manifest_.spellings_of_host(first_host)};
    auto job_index = LateText::plain("0");
    if (group.jobs > 1) {
      setting.own_variables["JOB_INDEX"] = fmt::format("$((TRAIN_INDEX / {}))", group.spec->pods());
      job_index = LateText::variable("JOB_INDEX");
    }

    const std::map<std::string, LateText> described{
        {kJobSetIndex, job_index},
        {"jobset.sigs.k8s.io/replicatedjob-name", LateText::plain(group.name)},
        {"jobset.sigs.k8s.io/replicatedjob-replicas", LateText::plain(std::to_string(group.jobs))},
        {kJobSetName, LateText::plain(manifest_.job_name())},
        {"jobset.sigs.k8s.io/coordinator", LateText::variable("MASTER_ADDR")}};
    for (const auto& [key, value] : described) {
      setting.fields[annotation_field(key)] = value;
      setting.fields[label_field(key)] = value;
    }
    return setting;
  }

  void read_policies() {
    auto& spec = import_.spec;
    const bool has_chief = groups_.front().role == RoleKind::chief;
    if (has_chief && groups_.size() > 1) import_.set_success(SuccessRule::all);
    if (const auto field = fields_["successPolicy"]) {
      const auto policy = native_fields(*field, {"operator", "targetReplicatedJobs"});
      const auto targets = field->value()["targetReplicatedJobs"].texts();
      const bool needs_all = policy.required("operator").choice({"All", "Any"}) == "All";
      if (has_chief && targets == Strings{groups_.front().name}) {
        import_.set_success(SuccessRule::chief);
      } else if (!needs_all || !targets.empty()) {
        import_.ignore(*field, "a job ends with its chief, or with all but its parameter servers");
      }
    }

    if (const auto field = fields_["failurePolicy"]) {
      const auto policy = native_fields(*field, {"maxRestarts", "restartStrategy", "rules"});
      const auto limit = policy["maxRestarts"];
      // A job has one limit, and otherwise it is that of the Jobs.
      if (limit && read_backoff_limit(*limit) > 0) spec.max_restarts = read_backoff_limit(*limit);
      if (field->value()["restartStrategy"].text() == "Recreate") policy.pass_over("restartStrategy");
      import_.ignore_unread(policy);
    }
    const auto& start_order = fields_.whole().value()["startupPolicy"]["startupPolicyOrder"];
    if (start_order.text() == "AnyOrder") fields_.pass_over("startupPolicy");
    if (const auto field = fields_["coordinator"]) import_.ignore(*field, "rank 0 is the coordinator");
  }

  Fields fields_;
  Manifest& manifest_;
  JobImport& import_;
  std::string subdomain_;
  std::vector<Group> groups_;
};

}  // namespace

void read_job_set(Manifest& manifest, JobImport& import) { JobSetReader(manifest, import).read(); }

}  // namespace train::k8s
