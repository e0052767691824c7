#include "backends/common/kubernetes/native/batch_job.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <limits>

#include "backends/common/kubernetes/labels.hpp"
#include "backends/common/kubernetes/native/roles.hpp"
#include "backends/common/kubernetes/render/layout.hpp"

namespace train::k8s {
namespace {

constexpr const char* kIndexVariable = "JOB_COMPLETION_INDEX";

}  // namespace

JobSpecReader::JobSpecReader(const Field& spec, bool is_indexed_by_default, JobImport& import)
    : fields_(native_fields(spec, {"template", "parallelism", "completions", "completionMode", "backoffLimit",
                                   "backoffLimitPerIndex", "maxFailedIndexes", "podFailurePolicy", "successPolicy",
                                   "podReplacementPolicy", "activeDeadlineSeconds", "ttlSecondsAfterFinished",
                                   "suspend", "selector", "manualSelector", "managedBy"})),
      import_(import) {
  const auto mode = fields_["completionMode"];
  is_indexed_ = mode ? mode->choice({"Indexed", "NonIndexed"}) == "Indexed" : is_indexed_by_default;
  const auto completions = fields_["completions"];
  pods_ = count_under(fields_, "parallelism", 1, 1);
  if (!completions) return;

  const int wanted = completions->integer(1, std::numeric_limits<int>::max());
  if (wanted > pods_) {
    throw completions->error(
        fmt::format("the Job runs {} pods, only {} at a time, and a job's replicas all run at once", wanted, pods_),
        "make parallelism equal to completions, or submit one job for each piece of work");
  }
  pods_ = wanted;
}

ImportedPod JobSpecReader::read(PodSetting setting, JobPlace place, Manifest& manifest) {
  if (std::int64_t{pods_} * place.copies > kMaxReplicas)
    throw fields_.whole().error("the job has more than 10000 replicas");
  setting.replicas = pods_ * place.copies;
  if (is_indexed_) describe_index(setting, place);
  auto pod = read_pod_template(fields_.required("template"), setting, manifest, import_);
  if (pod.restart_policy) (void)pod.restart_policy->choice({"Never", "OnFailure"});

  read_lifetime(fields_, import_);
  // Both limits hold. Beside one for each index, the API server fills in the largest number as the other.
  std::vector<int> limits;
  for (const auto* key : {"backoffLimitPerIndex", "backoffLimit"}) {
    if (const auto field = fields_[key]) limits.push_back(read_backoff_limit(*field));
  }
  const int restarts = limits.empty() ? kUsualBackoffLimit : std::ranges::min(limits);
  import_.spec.max_restarts = std::max(import_.spec.max_restarts, restarts);
  pass_over_defaults();
  for (const auto& field : fields_.unread()) import_.ignore(field, "train decides that for its jobs");
  return pod;
}

bool JobSpecReader::ends_with_first_pod() const {
  const auto& rules = fields_.whole().value()["successPolicy"]["rules"].items();
  const bool is_so = rules.size() == 1 && rules[0].members().size() == 1 && rules[0]["succeededIndexes"].text() == "0";
  if (is_so) fields_.pass_over("successPolicy");
  return is_so;
}

void JobSpecReader::describe_index(PodSetting& setting, JobPlace place) const {
  // An index in a role can differ from that in the Job, whose first pod may become the chief.
  const auto* position = place.is_whole_job ? "TRAIN_RANK" : "TRAIN_INDEX";
  const bool is_position = place.copies == 1;
  setting.own_variables[kIndexVariable] =
      is_position ? fmt::format("${}", position) : fmt::format("$(({} % {}))", position, pods_);
  if (place.is_whole_job && pods_ > 1) setting.backends_with_own_variables = {"kubernetes", "gke-tpu"};

  const auto index = pods_ == 1 ? LateText::plain("0") : LateText::variable(is_position ? position : kIndexVariable);
  setting.fields[annotation_field(kCompletionIndex)] = index;
  setting.fields[label_field(kCompletionIndex)] = index;
}

// The server fills these in, and so `kubectl get` prints them.
void JobSpecReader::pass_over_defaults() const {
  const auto& spec = fields_.whole().value();
  if (!spec["manualSelector"].is_true()) fields_.pass_over("manualSelector");
  const auto& labels = spec["selector"]["matchLabels"];
  if (labels.has("controller-uid") || labels.has("batch.kubernetes.io/controller-uid")) fields_.pass_over("selector");
  if (spec["podReplacementPolicy"].text() == "TerminatingOrFailed") fields_.pass_over("podReplacementPolicy");
}

void read_batch_job(Manifest& manifest, JobImport& import) {
  JobSpecReader reader(manifest.read_envelope({"batch", "extensions"}, import), /*is_indexed_by_default=*/false,
                       import);
  const bool ends_with_first_pod = reader.ends_with_first_pod();
  const auto& subdomain = reader.pod_spec()["subdomain"].text();

  PodSetting setting{.role = reader.pods() == 1 ? RoleKind::chief : RoleKind::worker};
  if (!subdomain.empty())
    setting.first_host = manifest.spellings_of_host(fmt::format("{}-0.{}", manifest.job_name(), subdomain));
  std::vector pods{reader.read(setting, {.is_whole_job = true}, manifest)};

  if (ends_with_first_pod && reader.pods() > 1) {
    pods.insert(pods.begin(), pods.front());
    pods.front().kind = RoleKind::chief;
    pods.front().role.replicas = 1;
    --pods.back().role.replicas;
  }
  add_roles(std::move(pods), import);
}

}  // namespace train::k8s
