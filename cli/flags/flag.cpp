#include "cli/flags/flag.hpp"

#include <algorithm>
#include <array>

#include "backends/registry.hpp"
#include "cli/job/job_flags.hpp"
#include "cli/flags/common_flags.hpp"

namespace train::cli {
namespace {

std::vector<Flag> make_flags() {
  std::vector<Flag> all;
  const auto add = [&](Group group, const std::vector<Setting>& settings) {
    for (const auto& setting : settings) {
      if (std::ranges::none_of(all, [&](const Flag& flag) { return flag.setting.name == setting.name; })) {
        all.push_back({setting, group});
      }
    }
  };
  add(Group::where, {kTarget, kBackend, kFlagsFile});
  add(Group::program, {kConfig});
  // gcloud's flags come first, as ours beat them.
  for (const auto& part : {ai_platform_flags(), vertex_flags(), own_flags()})
    all.insert(all.end(), part.begin(), part.end());
  add(Group::submitting, {kWait, kStreamLogs, kAsync, kIfExists, kDryRun, kStrict, kShowSecrets});
  add(Group::waiting, {kTimeout, kStartTimeout, kCancelOnExit});
  add(Group::logs, {kFollow, kReplica, kTaskName, kTail, kSince, kTimestamps, kPrefix});
  add(Group::listing, {kFilter, kLimit, kSortBy});
  add(Group::removing, {kIgnoreMissing});
  add(Group::output, {kFormat, kVerbosity, kHelp, kVersion});
  for (const auto* backend : backends()) {
    for (const auto* setting : backend->info().settings) add(Group::backend, {*setting});
  }
  add(Group::backend, {{"trace-token", "TOKEN", "A token for Google's support"}});
  add(Group::login, {kInstanceMetadata, kAccount, kAccessTokenFile, kImpersonate, kConfiguration, kBillingProject});
  add(Group::folders, {kRecursive});
  add(Group::gcloud, {toggle("quiet", "Changes nothing: train never prompts", 'q'),
                      kLogHttp,
                      kUserOutput,
                      kSummarize,
                      {"flatten", "FIELD", "Refused: use --format json"},
                      {"page-size", "N", "Changes nothing: train reads every page"},
                      {"polling-interval", "SECONDS", "Changes nothing: logs come as they are written"},
                      toggle("allow-multiline-logs", "Changes nothing: every line is printed")});
  return all;
}

}  // namespace

const std::vector<Flag>& flags() {
  static const auto kAll = make_flags();
  return kAll;
}

const Flag* find_flag(std::string_view name) {
  const auto found = std::ranges::find_if(flags(), [&](const Flag& flag) { return flag.setting.name == name; });
  return found == flags().end() ? nullptr : &*found;
}

std::string_view title_of(Group group) {
  static constexpr auto kTitles = std::to_array<std::string_view>({"Where",
                                                                   "What runs",
                                                                   "Code",
                                                                   "Size",
                                                                   "Data",
                                                                   "Environment",
                                                                   "Policy",
                                                                   "gcloud ai-platform",
                                                                   "gcloud ai custom-jobs",
                                                                   "For Google's services only",
                                                                   "gcloud ai-platform local train",
                                                                   "Submitting",
                                                                   "Waiting",
                                                                   "Logs",
                                                                   "Listing",
                                                                   "Missing jobs",
                                                                   "Folders",
                                                                   "Backend settings",
                                                                   "Cloud logins",
                                                                   "Output",
                                                                   "Other gcloud flags"});
  return kTitles.at(static_cast<std::size_t>(group));
}

}  // namespace train::cli
