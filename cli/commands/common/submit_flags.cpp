#include "cli/commands/common/submit_flags.hpp"

#include "cli/commands/common/connection.hpp"
#include "cli/commands/common/waiting.hpp"
#include "cli/flags/common_flags.hpp"
#include "cli/gcloud/gcloud_builder.hpp"
#include "cli/job/job_flags.hpp"

namespace train::cli {

const Flag kConfig = text_flag(kProgramGroup, "config", "FILE", "A job file of train or another tool; - reads stdin")
                         .everyday()
                         .path()
                         .user_only();
const Flag kAsync =
    toggle_flag(kSubmittingGroup, "async", "Return as soon as the job is accepted (the default for submit)");
const Flag kIfExists =
    text_flag(kSubmittingGroup, "if-exists", "RULE", "If the name is taken: attach (the default), retry or replace")
        .everyday()
        .one_of({"attach", "retry", "replace"});
const Flag kDryRun =
    optional_text_flag(
        kSubmittingGroup, "dry-run", "MODE",
        "Submit nothing. Print the manifest (client, the default), have the service validate it (server), "
        "print the job file (spec), or list the code (files)")
        .everyday()
        .one_of({"client", "server", "spec", "files"})
        .command_line_only();
const Flag kStrict = toggle_flag(kSubmittingGroup, "strict", "Fail on a setting that the backend would ignore");
const Flag kShowSecrets = toggle_flag(kSubmittingGroup, "show-secrets", "Print secret values in a dry run").user_only();

const FlagList& submit_flags() {
  static const auto kFlags = [] {
    auto own_job_flags = flags_of(job_flags());
    std::erase_if(own_job_flags, [](const Flag* flag) { return flag->name == kRegionFlag.name; });  // a connection flag
    return concatenate({connection_flags(),
                        own_job_flags,
                        {&kAllowOutside, &kConfig},
                        gcloud_job_flags(),
                        {&kWait, &kStreamLogs, &kAsync, &kIfExists, &kDryRun, &kStrict, &kShowSecrets},
                        {&kTimeout, &kStartTimeout, &kCancelOnExit}});
  }();
  return kFlags;
}

}  // namespace train::cli
