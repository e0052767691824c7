#include <fmt/format.h>

#include <algorithm>

#include "cli/job/builder.hpp"
#include "cli/job/job_flags.hpp"
#include "cli/flags/common_flags.hpp"

namespace train::cli {
namespace {

using enum RoleKind;

template <RoleKind Kind>
void machine(Draft& draft, const Use& use) {
  draft.set_machine(Kind, use.text());
}

template <RoleKind Kind>
void count(Draft& draft, const Use& use) {
  draft.set_count(Kind, static_cast<int>(parse_integer(use.text(), 0, kMaxReplicas)));
}

template <RoleKind Kind>
void accelerator(Draft& draft, const Use& use) {
  const auto fields = use.record({"type", "count"});
  if (fields.size() != 2) throw usage_error("give both keys, as in count=1,type=nvidia-tesla-t4");
  draft.set_accelerator(Kind, fields.at("type"), static_cast<int>(parse_integer(fields.at("count"), 1, 100'000)));
}

template <RoleKind Kind>
void image(Draft& draft, const Use& use) {
  draft.role(Kind).image = use.text();
}

void master_image(Draft& draft, const Use& use) {
  if (draft.has_applied("runtime-version")) {
    throw usage_error("--master-image-uri and --runtime-version each name an image", "drop one of the two");
  }
  draft.spec.image = use.text();
  draft.role(chief).image.clear();
  draft.custom_container = true;
}

void tpu_tf_version(Draft& draft, const Use& use) {
  if (!draft.spec.tpu) draft.spec.tpu.emplace();
  draft.spec.tpu->tf_version = use.text();
}

void distributed(Draft& draft, const Use& use) {
  if (!use.is_on()) return;
  draft.set_count(worker, 2);
  draft.set_count(ps, 2);
}

void service_account(Draft& draft, const Use& use) {
  if (!contains(use.text(), "@") && !std::ranges::all_of(use.text(), is_digit)) {
    throw usage_error(fmt::format("'{}' is not a Google service account", use.text()),
                      "give its email address; on a cluster, use --k8s-service-account");
  }
  draft.spec.provider_settings.set("serviceAccount", use.text());
}

// The setting has the flag's name, in camel case.
void google_setting(Draft& draft, const Use& use) {
  const auto key = camel_case(replace_all(use.setting->name, "-", "_"));
  draft.spec.provider_settings.erase(key);
  draft.spec.provider_settings.set_if(
      key, use.setting->shape == Setting::Shape::toggle ? Value(use.is_on()) : Value(use.text()));
}

void kms_part(Draft& draft, const Use& use) { draft.kms[std::string(use.setting->name)] = use.text(); }

}  // namespace

std::vector<Flag> ai_platform_flags() {
  constexpr auto kGroup = Group::ai_platform;
  constexpr auto kRecord = Setting::Shape::record;
  return {
      {{"runtime-version", "VERSION", "An AI Platform runtime, such as 2.11; chooses a TensorFlow image"},
       kGroup,
       [](Draft& draft, const Use& use) {
         draft.spec.runtime_version = use.text();
         draft.runtime_given = true;
       }},
      {{"python-version", "VERSION", "The runtime's Python, such as 3.7"},
       kGroup,
       [](Draft& draft, const Use& use) { draft.spec.python_version = use.text(); }},
      {{.name = "scale-tier",
        .placeholder = "TIER",
        .help = "A ready-made set of machines",
        .choices = {"basic", "standard-1", "premium-1", "basic-gpu", "basic-tpu", "custom"}},
       kGroup,
       [](Draft& draft, const Use& use) { draft.set_tier(use.text()); }},
      {toggle("distributed", "Add two workers and two parameter servers, unless counts are given"), Group::local_train,
       distributed},
      {{"master-machine-type", "TYPE", "The chief's machine, such as n1-standard-8 or standard_gpu"},
       kGroup,
       machine<chief>},
      {shaped(kRecord, {"master-accelerator", "count=N,type=TYPE", "The chief's GPUs"}), kGroup, accelerator<chief>},
      {{"master-image-uri", "IMAGE", "The chief's image, and that of roles which name none"}, kGroup, master_image},
      {{"worker-count", "N", "How many workers"}, kGroup, count<worker>},
      {{"worker-machine-type", "TYPE", "The workers' machine (default: the chief's)"}, kGroup, machine<worker>},
      {shaped(kRecord, {"worker-accelerator", "count=N,type=TYPE", "Each worker's GPUs, or the TPU"}), kGroup,
       accelerator<worker>},
      {{"worker-image-uri", "IMAGE", "The workers' image"}, kGroup, image<worker>},
      {{"parameter-server-count", "N", "How many parameter servers"}, kGroup, count<ps>},
      {{"parameter-server-machine-type", "TYPE", "The parameter servers' machine"}, kGroup, machine<ps>},
      {shaped(kRecord, {"parameter-server-accelerator", "count=N,type=TYPE", "Each parameter server's GPUs"}), kGroup,
       accelerator<ps>},
      {{"parameter-server-image-uri", "IMAGE", "The parameter servers' image"}, kGroup, image<ps>},
      {{"evaluator-count", "N", "How many evaluators"}, kGroup, count<evaluator>},
      {{"use-chief-in-tf-config", "BOOL", "Whether TF_CONFIG says chief, and not master"},
       kGroup,
       [](Draft& draft, const Use& use) { draft.use_chief = parse_boolean(use.text()); }},
      {{"tpu-tf-version", "VERSION", "The TensorFlow version on a TPU node"}, kGroup, tpu_tf_version},
      {kRegion, Group::where, [](Draft& draft, const Use& use) { draft.spec.region = use.text(); }},
      {{"service-account", "EMAIL", "The service account that the job runs as"}, Group::google_job, service_account},
      {{"network", "NETWORK", "The VPC network to join"}, Group::google_job, google_setting},
      {{"persistent-resource-id", "ID", "The persistent resource to run on"}, Group::google_job, google_setting},
      {toggle("flex-start", "Wait for capacity that Google sells at a discount, for a limited time"), Group::policy,
       google_setting},
      {toggle("enable-web-access", "Allow an interactive shell"), Group::google_job, google_setting},
      {toggle("enable-dashboard-access", "Allow access to a dashboard"), Group::google_job, google_setting},
      {{"kms-key", "KEY", "The encryption key: its full name, or a short one with the next flags"},
       Group::google_job,
       kms_part},
      {{"kms-keyring", "RING", "The key's ring"}, Group::google_job, kms_part},
      {{"kms-location", "LOCATION", "The key's location"}, Group::google_job, kms_part},
      {{"kms-project", "PROJECT", "The key's project (default: the job's)"}, Group::google_job, kms_part},
  };
}

}  // namespace train::cli
