#include <fmt/format.h>

#include <algorithm>

#include "cli/gcloud/config_parts.hpp"
#include "cli/gcloud/gcloud_builder.hpp"
#include "cli/gcloud/global_flags.hpp"
#include "cli/gcloud/machines.hpp"
#include "cli/job/job_flags.hpp"

// https://cloud.google.com/sdk/gcloud/reference/ai-platform/jobs/submit/training
namespace train::cli {
namespace {

void set_runtime_version(GcloudBuilder& builder, const FlagValue& value) {
  builder.job.spec.runtime_version = value.text();
  builder.has_runtime_version = true;
  builder.layer.has_runtime_version = true;
}

void set_python_version(GcloudBuilder& builder, const FlagValue& value) {
  builder.job.spec.python_version = value.text();
}

void set_tier(GcloudBuilder& builder, const FlagValue& value) { set_scale_tier(builder.job, value.text()); }

void set_distributed(GcloudBuilder& builder, const FlagValue& value) {
  if (!value.is_on()) return;
  builder.job.roles.set_count(RoleKind::worker, 2);
  builder.job.roles.set_count(RoleKind::ps, 2);
}

template <RoleKind Kind>
void set_machine_type(GcloudBuilder& builder, const FlagValue& value) {
  set_role_machine(builder.job, Kind, value.text());
}

template <RoleKind Kind>
void set_count(GcloudBuilder& builder, const FlagValue& value) {
  builder.job.roles.set_count(Kind, replica_count_in(value, 0));
  if (Kind == RoleKind::worker) builder.job.roles.note_worker_count_flag();
}

template <RoleKind Kind>
void set_accelerator(GcloudBuilder& builder, const FlagValue& value) {
  const auto fields = value.record({"type", "count"});
  if (fields.size() != 2) throw usage_error("both keys are required, as in count=1,type=nvidia-tesla-t4");
  const auto count = static_cast<int>(parse_integer(fields.at("count"), 1, kLargestGcloudCount));
  set_role_accelerator(builder.job, Kind, fields.at("type"), count);
}

template <RoleKind Kind>
void set_role_image(GcloudBuilder& builder, const FlagValue& value) {
  builder.job.roles.role(Kind).image = value.text();
}

void set_master_image(GcloudBuilder& builder, const FlagValue& value) {
  if (builder.layer.has_runtime_version) {
    throw usage_error("--master-image-uri and --runtime-version each name an image", "keep one of the two");
  }
  builder.job.spec.image = value.text();
  builder.job.roles.role(RoleKind::chief).image.clear();
  builder.has_custom_container = true;
}

void set_use_chief(GcloudBuilder& builder, const FlagValue& value) {
  builder.use_chief_in_tf_config = parse_boolean(value.text());
}

void set_tpu_tf_version(GcloudBuilder& builder, const FlagValue& value) { builder.job.tpu().tf_version = value.text(); }

void set_service_account(GcloudBuilder& builder, const FlagValue& value) {
  const auto& account = value.text();
  const bool is_email_or_id = contains(account, "@") || std::ranges::all_of(account, is_digit);
  if (!is_email_or_id) {
    throw usage_error(fmt::format("'{}' is not a Google service account", account),
                      "use its email address; on a cluster, use --k8s-service-account");
  }
  builder.job.spec.provider_settings.set("serviceAccount", account);
}

// The setting's key is the flag's name in camel case. A toggle that is off removes it.
void set_google_setting(GcloudBuilder& builder, const FlagValue& value) {
  const auto key = camel_case(replace_all(value.flag->name, "-", "_"));
  const bool is_toggle = value.flag->shape == Setting::Shape::toggle;
  auto& settings = builder.job.spec.provider_settings;
  settings.erase(key);
  settings.set_unless_empty(key, is_toggle ? Value(value.is_on()) : Value(value.text()));
}

template <std::string KmsKey::* Part>
void set_kms(GcloudBuilder& builder, const FlagValue& value) {
  builder.kms.*Part = value.text();
}

}  // namespace

const GcloudFlags& ai_platform_flags() {
  using enum RoleKind;
  constexpr auto kGroup = kAiPlatformGroup;
  constexpr std::string_view kAccelerator = "count=N,type=TYPE";
  // A tier comes before the flags that change its machines.
  static const GcloudFlags kFlags{
      {text_flag(kGroup, "runtime-version", "VERSION",
                 "An AI Platform runtime, such as 2.11; chooses a TensorFlow image"),
       set_runtime_version},
      {text_flag(kGroup, "python-version", "VERSION", "The runtime's Python, such as 3.7"), set_python_version},
      {text_flag(kGroup, "scale-tier", "TIER", "A predefined set of machines").one_of(scale_tier_names()), set_tier},
      {toggle_flag(kLocalTrainGroup, "distributed",
                   "Add two workers and two parameter servers, unless counts are given"),
       set_distributed},

      {text_flag(kGroup, "master-machine-type", "TYPE",
                 "The chief's machine type, such as n1-standard-8 or standard_gpu"),
       set_machine_type<chief>},
      {record_flag(kGroup, "master-accelerator", kAccelerator, "The chief's GPUs"), set_accelerator<chief>},
      {text_flag(kGroup, "master-image-uri", "IMAGE", "The chief's image, and the default for the other roles"),
       set_master_image},
      {text_flag(kGroup, "worker-count", "N", "How many workers"), set_count<worker>},
      {text_flag(kGroup, "worker-machine-type", "TYPE", "The workers' machine type (default: the chief's)"),
       set_machine_type<worker>},
      {record_flag(kGroup, "worker-accelerator", kAccelerator, "Each worker's GPUs, or the TPU"),
       set_accelerator<worker>},
      {text_flag(kGroup, "worker-image-uri", "IMAGE", "The workers' image"), set_role_image<worker>},
      {text_flag(kGroup, "parameter-server-count", "N", "How many parameter servers"), set_count<ps>},
      {text_flag(kGroup, "parameter-server-machine-type", "TYPE", "The parameter servers' machine type"),
       set_machine_type<ps>},
      {record_flag(kGroup, "parameter-server-accelerator", kAccelerator, "Each parameter server's GPUs"),
       set_accelerator<ps>},
      {text_flag(kGroup, "parameter-server-image-uri", "IMAGE", "The parameter servers' image"), set_role_image<ps>},
      {text_flag(kGroup, "evaluator-count", "N", "How many evaluators"), set_count<evaluator>},
      {text_flag(kGroup, "use-chief-in-tf-config", "BOOL", "Whether TF_CONFIG says chief instead of master"),
       set_use_chief},
      {text_flag(kGroup, "tpu-tf-version", "VERSION", "The TensorFlow version on a TPU node"), set_tpu_tf_version},

      {toggle_flag(kPolicyGroup, "flex-start",
                   "Wait for Google Cloud's discounted flex-start capacity, which lasts a limited time")
           .for_backends_with(Feature::flex_start),
       set_google_setting},
      {text_flag(kProviderGroup, "service-account", "EMAIL", "The service account that the job runs as"),
       set_service_account},
      {text_flag(kProviderGroup, "network", "NETWORK", "The VPC network to join"), set_google_setting},
      {text_flag(kProviderGroup, "persistent-resource-id", "ID", "The persistent resource to run on"),
       set_google_setting},
      {toggle_flag(kProviderGroup, "enable-web-access", "Allow an interactive shell"), set_google_setting},
      {toggle_flag(kProviderGroup, "enable-dashboard-access", "Allow access to a dashboard"), set_google_setting},
      {text_flag(kProviderGroup, "kms-key", "KEY",
                 "The encryption key: its full name, or a short one with the other --kms flags"),
       set_kms<&KmsKey::key>},
      {text_flag(kProviderGroup, "kms-keyring", "RING", "The key's key ring"), set_kms<&KmsKey::keyring>},
      {text_flag(kProviderGroup, "kms-location", "LOCATION", "The key's location"), set_kms<&KmsKey::location>},
      {text_flag(kProviderGroup, "kms-project", "PROJECT", "The key's project (default: the job's)"),
       set_kms<&KmsKey::project>},
  };
  return kFlags;
}

}  // namespace train::cli
