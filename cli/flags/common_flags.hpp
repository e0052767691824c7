#pragma once

#include "core/backend/setting.hpp"

// The flags that steer a command, rather than describe a job.
namespace train::cli {

inline Setting toggle(std::string_view name, std::string_view help, char short_name = '\0') {
  return {.name = name, .help = help, .shape = Setting::Shape::toggle, .short_name = short_name};
}

inline Setting user_only(Setting setting) {
  setting.trust = Setting::Trust::user_only;
  return setting;
}

inline const Setting kTarget{"target", "NAME",
                             "A named set of flags (default: $TRAIN_TARGET, then `train target use`)"};
inline const Setting kBackend{"backend", "NAME", "Where the job runs (default: $TRAIN_BACKEND, or the target's)"};
inline const auto kConfig =
    user_only({"config", "FILE", "A job file, or either of gcloud's config forms; - reads stdin"});
inline const auto kFlagsFile =
    user_only({"flags-file", "FILE", "YAML of `--flag: value` lines, read where the flag stands"});

inline const Setting kDryRun{
    .name = "dry-run",
    .placeholder = "MODE",
    .help = "Submit nothing. Print the manifest, have the service check it, print the job file, or list the code",
    .shape = Setting::Shape::optional_text,
    .choices = {"client", "server", "spec", "files"}};
inline const auto kWait = toggle("wait", "Wait for the job's end, and exit with its result");
inline const auto kStreamLogs = toggle("stream-logs", "Wait, and print the logs to stderr");
inline const auto kAsync = toggle("async", "Return once the job is accepted (the default)");
inline const Setting kIfExists{.name = "if-exists",
                               .placeholder = "RULE",
                               .help = "What to do when the name is taken (default: attach)",
                               .choices = {"attach", "retry", "replace"}};
inline const auto kStrict = toggle("strict", "Refuse a setting that the backend would ignore");
inline const auto kShowSecrets = user_only(toggle("show-secrets", "Print secret values in a dry run"));

inline const Setting kTimeout{"timeout", "DURATION", "Stop waiting after this long, with exit code 124"};
inline const Setting kStartTimeout{"start-timeout", "DURATION",
                                   "Stop a job that has not started by then (default: 2m, and only if it is stuck)"};
inline const auto kCancelOnExit = toggle("cancel-on-exit", "Cancel the job if the wait is cut short");

inline const auto kFollow = toggle("follow", "Go on until the job has ended", 'f');
inline const Setting kReplica{.name = "replica",
                              .placeholder = "NAME,...",
                              .help = "Only these replicas or roles, such as worker-1 or ps",
                              .shape = Setting::Shape::list,
                              .repeats = true};
inline const Setting kTaskName{"task-name", "NAME", "gcloud's form of --replica, such as master-replica-0"};
inline const Setting kTail{"tail", "N", "Only the last N lines of each replica"};
inline const Setting kSince{"since", "WHEN", "Only lines since a duration ago (10m) or a time (2026-01-31T12:00:00Z)"};
inline const auto kTimestamps = toggle("timestamps", "Start each line with its time");
inline const auto kPrefix = toggle("prefix", "Start each line with its replica (the default, with several replicas)");

inline const Setting kFilter{"filter", "EXPRESSION",
                             "Only jobs that match, such as 'state=RUNNING AND labels.team=vision'"};
inline const Setting kLimit{"limit", "N", "At most N jobs, newest first"};
inline const Setting kSortBy{"sort-by", "FIELD", "Sort by a field; ~FIELD reverses"};
inline const auto kIgnoreMissing = toggle("ignore-missing", "Exit 0 if there is no such job");

inline const auto kRecursive = toggle("recursive", "List every file below; cp always copies them all", 'r');

inline const auto kInstanceMetadata =
    user_only(toggle("instance-metadata", "Take credentials from this machine's cloud metadata service"));
inline const auto kAccount = user_only({"account", "EMAIL", "The gcloud account to act as"});
inline const auto kAccessTokenFile =
    user_only({"access-token-file", "FILE", "A file that holds a Google access token"});
inline const auto kImpersonate =
    user_only({"impersonate-service-account", "EMAIL", "A Google service account to act as"});
inline const auto kConfiguration = user_only({"configuration", "NAME", "The gcloud configuration to read"});
inline const Setting kBillingProject{"billing-project", "PROJECT", "The Google Cloud project that pays for requests"};

inline const Setting kFormat{.name = "format",
                             .placeholder = "FORMAT",
                             .help = "table, json, yaml, value(a,b), csv(a,b) or none",
                             .short_name = 'o'};
inline const Setting kVerbosity{.name = "verbosity",
                                .placeholder = "LEVEL",
                                .help = "What reaches stderr; debug shows each request",
                                .choices = {"debug", "info", "warning", "error", "critical", "none"}};
inline const auto kHelp = user_only(toggle("help", "Show this help", 'h'));
inline const auto kVersion = user_only(toggle("version", "Show the version"));
inline const auto kLogHttp = toggle("log-http", "The same as --verbosity debug");
inline const auto kUserOutput = toggle("user-output-enabled", "Turned off, the same as --verbosity error");
inline const auto kSummarize = toggle("summarize", "The same as --format table");

}  // namespace train::cli
