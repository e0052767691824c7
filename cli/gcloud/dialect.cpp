#include "cli/gcloud/dialect.hpp"

namespace train::cli {
namespace {

const Dialect& ai_platform_dialect() {
  static const Dialect kDialect{.status_format = "yaml",
                                .list_columns = {"jobId", "status", "createTime"},
                                .logs_follow_by_default = true,
                                .resource = ResourceKind::training_job,
                                .region_property = "compute/region",
                                .always_passes_job_dir = true,
                                .own_flags = kAiPlatformGroup};
  return kDialect;
}

const Dialect& vertex_dialect() {
  static const Dialect kDialect{.status_format = "yaml",
                                .list_format = "yaml",
                                .logs_follow_by_default = true,
                                .resource = ResourceKind::custom_job,
                                .region_property = "ai/region",
                                .config_defaults_to_worker_pools = true,
                                .names_may_repeat = true,
                                .own_flags = kVertexGroup};
  return kDialect;
}

const Dialect& tuning_dialect() {
  static const auto kDialect = [] {
    auto dialect = vertex_dialect();
    dialect.resource = ResourceKind::tuning_job;
    return dialect;
  }();
  return kDialect;
}

const Dialect& local_train_dialect() {
  static const Dialect kDialect{.runs_in_foreground = true, .own_flags = kLocalTrainGroup};
  return kDialect;
}

const Dialect& local_run_dialect() {
  static const Dialect kDialect{.runs_in_foreground = true, .own_flags = kLocalRunGroup};
  return kDialect;
}

}  // namespace

const Dialect& native_dialect() {
  static const Dialect kDialect;
  return kDialect;
}

const std::vector<Alias>& gcloud_aliases() {
  static const std::vector<Alias> kAliases{
      {{"ai-platform", "jobs", "submit", "training"}, "submit", &ai_platform_dialect()},
      {{"ai-platform", "jobs", "describe"}, "status", &ai_platform_dialect()},
      {{"ai-platform", "jobs", "list"}, "list", &ai_platform_dialect()},
      {{"ai-platform", "jobs", "stream-logs"}, "logs", &ai_platform_dialect()},
      {{"ai-platform", "jobs", "cancel"}, "cancel", &ai_platform_dialect()},
      {{"ai-platform", "local", "train"}, "submit", &local_train_dialect()},
      {{"ai", "custom-jobs", "create"}, "submit", &vertex_dialect()},
      {{"ai", "custom-jobs", "describe"}, "status", &vertex_dialect()},
      {{"ai", "custom-jobs", "list"}, "list", &vertex_dialect()},
      {{"ai", "custom-jobs", "stream-logs"}, "logs", &vertex_dialect()},
      {{"ai", "custom-jobs", "cancel"}, "cancel", &vertex_dialect()},
      {{"ai", "custom-jobs", "local-run"}, "submit", &local_run_dialect()},
      {{"ai", "hp-tuning-jobs", "create"}, "submit", &tuning_dialect()},
      {{"ai", "hp-tuning-jobs", "describe"}, "status", &tuning_dialect()},
      {{"ai", "hp-tuning-jobs", "list"}, "list", &tuning_dialect()},
      {{"ai", "hp-tuning-jobs", "stream-logs"}, "logs", &tuning_dialect()},
      {{"ai", "hp-tuning-jobs", "cancel"}, "cancel", &tuning_dialect()},
  };
  return kAliases;
}

std::string_view former_name_of(std::string_view group) { return group == "ai-platform" ? "ml-engine" : ""; }

bool is_release_track(std::string_view word) { return word == "alpha" || word == "beta"; }

std::string_view gcloud_commands_summary() {
  return R"(gcloud's commands work too:
  train ai-platform jobs submit training|describe|list|stream-logs|cancel
  train ai-platform local train, train ai custom-jobs local-run
  train ai custom-jobs|hp-tuning-jobs create|describe|list|stream-logs|cancel
)";
}

}  // namespace train::cli
