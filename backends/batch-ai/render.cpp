#include "backends/batch-ai/render.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "backends/batch-ai/cluster.hpp"
#include "backends/batch-ai/start_command.hpp"
#include "backends/batch-ai/status.hpp"
#include "backends/batch-ai/volumes.hpp"
#include "backends/common/azure/vm_sizes.hpp"
#include "backends/common/command_line.hpp"
#include "backends/common/job_metadata.hpp"
#include "backends/common/staging.hpp"
#include "backends/common/stored_record.hpp"
#include "core/launcher/launcher.hpp"
#include "core/spec/replicas.hpp"

namespace train::batch_ai {
namespace {

Uri require_home(const Job& job) {
  if (!job.staging || !job.staging->is_azure()) {
    throw usage_error("Batch AI keeps a job's code and logs in Azure storage",
                      "give --job-dir or --staging-bucket https://ACCOUNT.file.core.windows.net/SHARE/PATH");
  }
  return *job.staging;
}

class Renderer {
 public:
  Renderer(const Job& job, const Settings& settings, const Facts& facts)
      : job_(job),
        settings_(settings),
        facts_(facts),
        spec_(with_one_machine_size(job.spec, "batch-ai", plan_.notices)),
        role_(spec_.roles.begin()->first),
        home_(require_home(job)),
        mounts_(spec_.mounts),
        mount_planner_(settings, facts) {}

  Plan render() {
    const auto scripts = upload_scripts(plan_, job_, home_, settings_.create_cluster);
    mount_packages(mounts_, job_, azure::data_access().mountable);
    const auto code_path = upload_and_mount_code();

    // The first store that the planner sees gets the short folder name.
    const auto log_folder = mount_planner_.node_path(home_);
    const CommandLineBuilder line(encode_word, mount_expressions());
    report_mounts(line);

    properties_.set("cluster", Map{{"id", settings_.cluster_path()}});
    properties_.set("nodeCount", node_count(spec_));
    const auto assignments = add_variables(line);
    add_secrets();
    add_commands(line, assignments, code_path);
    properties_.set("stdOutErrPathPrefix", log_folder);
    add_directories(scripts);
    add_container();
    properties_.set_unless_empty("mountVolumes", write_volumes(mount_planner_.job_volumes()));
    add_time_limit();
    finish_body();

    if (creates_cluster(settings_, facts_)) {
      add_new_cluster(plan_, spec_, node_count(spec_), mount_planner_.cluster_volumes(), settings_);
    } else {
      report_unused_cluster_settings(spec_, settings_, plan_.notices);
    }
    return std::move(plan_);
  }

 private:
  // Returns the archive's path in a replica, or "" for a job without code.
  std::string upload_and_mount_code() {
    if (!job_.archive) return {};
    const auto location = code_location(job_, "Batch AI reads a job's code from storage");
    upload_code_to(plan_, job_, location);
    return ensure_mounted(mounts_, location, /*read_only=*/true);
  }

  // For each mount's path, the words that give its place on a node.
  StringMap mount_expressions() {
    StringMap expressions;
    for (const auto& mount : mounts_) {
      const auto uri = parse_uri(mount.source);
      auto expression = mount_planner_.node_path(uri.root());
      if (!uri.path.empty()) expression += encode_word("/" + uri.path);
      expressions[mount.path] = expression;
    }
    return expressions;
  }

  // Only the job's own mounts, not those that train has added for the code.
  void report_mounts(const CommandLineBuilder& line) {
    for (const auto& mount : spec_.mounts) {
      if (!mount.read_only) continue;
      plan_.notices.ignored("backend batch-ai ignores read-only, so the job can write to " + mount.source);
    }
    line.report_mounts(spec_.mounts, plan_.notices);
    warn_of_foreign_buckets(job_, "Azure", plan_.notices);
  }

  // Returns NAME=VALUE for each variable that the command must set, because the service would not pass it on as it is.
  Strings add_variables(const CommandLineBuilder& line) {
    List variables;
    const auto metadata = encode_metadata(job_, {{kHomeKey, home_.text()}});
    variables.emplace_back(Map{{"name", kMetadataVariable}, {"value", metadata}});

    Strings assignments;
    for (const auto& [name, value] : role_variables(spec_, role_)) {
      if (line.is_plain(value)) {
        variables.emplace_back(Map{{"name", name}, {"value", value}});
      } else {
        assignments.push_back(name + "=" + value);
      }
    }

    // The service expands variables in some fields, and documents no limit for a value; Linux's is 128 KiB.
    const RecordField field{.max_bytes = 32 * kKiB, .unsafe_characters = "$"};
    const auto record = encode_stored_record(record_with_code_location(job_, plan_), field, plan_.notices);
    if (!record.empty()) variables.emplace_back(Map{{"name", kRecordVariable}, {"value", record}});
    properties_.set("environmentVariables", std::move(variables));
    return assignments;
  }

  void add_secrets() {
    if (job_.secret_values.empty()) return;
    if (settings_.is_2017_api()) throw usage_error("--secret requires --api-version 2018-05-01");

    for (const auto& [name, value] : job_.secret_values) {
      // A dry run leaves the values empty.
      const auto text = value.empty() ? fmt::format("<the value of {}>", name) : value;
      properties_.slot("secrets").push(Map{{"name", name}, {"value", text}});
    }
  }

  void add_commands(const CommandLineBuilder& line, const Strings& assignments, const std::string& code_path) {
    const auto python = default_python(spec_);
    StartCommand command{.python = python,
                         .workers = replica_count(spec_, RoleKind::chief) + replica_count(spec_, RoleKind::worker),
                         .options = trim(line.words(assignments) + " " + line.options(job_, spec_, mounts_)),
                         .program = line.words(program_command(spec_, job_.bundle, role_, python))};
    if (job_.archive) command.options += " --code " + line.word(code_path);

    if (installs_anything(spec_, job_.bundle)) {
      // The preparation runs once on each node, whose processes then share the result.
      command.options += " --reuse $AZ_BATCHAI_JOB_TEMP/train-ready";
      properties_.set("jobPreparation", Map{{"commandLine", preparation_command(command)}});
    }
    add_toolkit(properties_, command, spec_, /*has_pytorch_toolkit=*/!settings_.is_2017_api());
  }

  void add_directories(const Uri& scripts) {
    const auto scripts_path = mount_planner_.node_path(scripts);
    properties_.slot("inputDirectories").push(Map{{"id", kScriptsInputId}, {"path", scripts_path}});

    const auto& results = job_.results && job_.results->is_azure() ? *job_.results : home_;
    const auto results_path = mount_planner_.node_path(results);
    properties_.slot("outputDirectories").push(Map{{"id", "DEFAULT"}, {"pathPrefix", results_path}});
  }

  void add_container() {
    const auto& image = image_of(spec_, role_);
    // With no image, the job runs on the VM itself.
    if (image.empty()) return;

    Value container = Map{{"imageSourceRegistry", Map{{"image", image}}}};
    if (!settings_.is_2017_api()) container.set("shmSize", "8g");
    properties_.set("containerSettings", std::move(container));
  }

  void add_time_limit() {
    if (!spec_.max_run_time) return;
    const auto iso_duration = fmt::format("PT{}S", spec_.max_run_time->count());
    properties_.set("constraints", Map{{"maxWallClockTime", iso_duration}});
  }

  void finish_body() {
    // In the 2018 API, the job's path says these.
    if (settings_.is_2017_api()) {
      plan_.body.set("location", settings_.region.get());
      properties_.set_unless_empty("experimentName", settings_.experiment_label);
    }
    plan_.body.set("properties", std::move(properties_));

    // Before the overlay, which may replace the volumes or give keys of its own.
    reserve_account_keys(plan_, {.keys = {"properties", "mountVolumes"}}, mount_planner_.job_volumes());
    if (!spec_.overlay.empty()) merge_into(plan_.body, spec_.overlay);
  }

  const Job& job_;
  const Settings& settings_;
  const Facts& facts_;
  Plan plan_;
  // The job's spec with one size for all roles, so that `role_` stands for every one of them.
  JobSpec spec_;
  RoleKind role_;
  // The folder that holds the code and the logs.
  Uri home_;
  // The job's own, and those for its code and packages.
  std::vector<Mount> mounts_;
  MountPlanner mount_planner_;
  Value properties_;
};

}  // namespace

Plan render(const Job& job, const Settings& settings, const Facts& facts) {
  return Renderer(job, settings, facts).render();
}

}  // namespace train::batch_ai
