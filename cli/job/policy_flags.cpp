#include "cli/flags/common_flags.hpp"
#include "cli/job/job_flags.hpp"
#include "core/document/document.hpp"
#include "core/spec/overlay_file.hpp"

// How a job is scheduled, restarted and ended.
namespace train::cli {
namespace {

void set_spot(JobSpecBuilder& builder, const FlagValue& value) { builder.spec.spot = value.is_on(); }

void set_max_restarts(JobSpecBuilder& builder, const FlagValue& value) {
  builder.spec.max_restarts = replica_count_in(value, 0);
}

template <std::optional<Seconds> JobSpec::* Member>
void set_duration(JobSpecBuilder& builder, const FlagValue& value) {
  builder.spec.*Member = parse_duration(value.text());
}

void set_success(JobSpecBuilder& builder, const FlagValue& value) {
  builder.spec.success = parse_success_rule(value.text());
}

void set_queue(JobSpecBuilder& builder, const FlagValue& value) { builder.spec.queue = value.text(); }

void set_overlay(JobSpecBuilder& builder, const FlagValue& value) {
  const auto document = read_document(value.text());
  auto overlay = read_overlay(Field(document, value.text()));
  if (!overlay.is_null()) builder.spec.overlay = std::move(overlay);
}

}  // namespace

JobFlags policy_flags() {
  return {
      {toggle_flag(kPolicyGroup, "spot", "Run on spot machines; evictions do not count as restarts").everyday(),
       set_spot},
      {text_flag(kPolicyGroup, "max-restarts", "N", "Restart a failed job up to N times (default: 0)").everyday(),
       set_max_restarts},
      {text_flag(kPolicyGroup, "max-run-time", "DURATION", "Fail the job after this long, such as 2h").everyday(),
       set_duration<&JobSpec::max_run_time>},
      {text_flag(kPolicyGroup, "grace-period", "DURATION", "The time between SIGTERM and SIGKILL (default: 30s)")
           .for_backends_with(Feature::grace_period),
       set_duration<&JobSpec::grace_period>},
      {text_flag(kPolicyGroup, "success", "RULE",
                 "Which replicas must finish for the job to succeed (default: by framework)")
           .one_of({"chief", "all"}),
       set_success},
      {text_flag(kPolicyGroup, "queue", "NAME", "The Kueue queue to wait in").for_backends_with(Feature::queue),
       set_queue},
      {text_flag(kPolicyGroup, "ttl", "DURATION", "Delete the job this long after it ends, such as 7d")
           .for_backends_with(Feature::ttl),
       set_duration<&JobSpec::ttl>},
      {text_flag(kPolicyGroup, "overlay", "FILE",
                 "YAML to merge into the pod template, sbatch's options or the request")
           .for_backends_with(Feature::overlay)
           .path(),
       set_overlay},
  };
}

}  // namespace train::cli
