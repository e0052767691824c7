#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include "cli/flags/flag.hpp"
#include "core/base/text.hpp"

namespace train::cli {

inline constexpr Group kAiPlatformGroup{30, "gcloud ai-platform"};
inline constexpr Group kVertexGroup{31, "gcloud ai custom-jobs"};
inline constexpr Group kLocalTrainGroup{33, "gcloud ai-platform local train"};
inline constexpr Group kLocalRunGroup{34, "gcloud ai custom-jobs local-run"};

// What gcloud shows a job as: a Job of AI Platform, or a CustomJob or HyperparameterTuningJob of Vertex AI.
enum class ResourceKind : std::uint8_t { none, training_job, custom_job, tuning_job };

// How a command behaves, depending on the words that started it. The defaults are those of our own commands.
struct Dialect {
  std::string_view status_format = "table";
  std::string_view list_format = "table";
  Strings list_columns{"name", "state", "createTime", "reason"};
  bool logs_follow_by_default = false;
  // What it prints with --gcloud-output.
  ResourceKind resource = ResourceKind::none;

  // The gcloud property that holds the default region. Empty to read none.
  std::string_view region_property;
  // Whether --job-dir is added to the arguments of any program, not only of a module.
  bool always_passes_job_dir = false;
  // Whether a --config that has none of the telling keys is read as a CustomJobSpec.
  bool config_defaults_to_worker_pools = false;
  // Whether a name may be used again and again, each time for a new job.
  bool names_may_repeat = false;
  // Whether the job runs on this machine like a child of the command: no target, and its output on stdout.
  bool runs_in_foreground = false;

  // The flags that its short help adds to the everyday ones.
  Group own_flags;
};

const Dialect& native_dialect();

// gcloud's words for one of our commands.
struct Alias {
  Strings words;
  std::string_view command;
  const Dialect* dialect = nullptr;
};

const std::vector<Alias>& gcloud_aliases();

// The older name of a first word of those aliases, or "".
std::string_view former_name_of(std::string_view group);

// Whether `word` is one of the release tracks that may precede gcloud's words.
bool is_release_track(std::string_view word);

// A few lines for the help.
std::string_view gcloud_commands_summary();

}  // namespace train::cli
