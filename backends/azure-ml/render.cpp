#include "backends/azure-ml/render.hpp"

#include <fmt/format.h>

#include <map>
#include <utility>

#include "backends/azure-ml/assets.hpp"
#include "backends/azure-ml/datastores.hpp"
#include "backends/azure-ml/distribution.hpp"
#include "backends/azure-ml/limits.hpp"
#include "backends/azure-ml/mounts.hpp"
#include "backends/azure-ml/record.hpp"
#include "backends/azure-ml/status.hpp"
#include "backends/common/azure/vm_sizes.hpp"
#include "backends/common/command_line.hpp"
#include "backends/common/image.hpp"
#include "backends/common/job_metadata.hpp"
#include "backends/common/staging.hpp"
#include "core/launcher/launcher.hpp"
#include "core/spec/replicas.hpp"

namespace train::azure_ml {
namespace {

// The service replaces ${{...}} even within quotes, so a user's is cut in two.
std::string quote_for_azure_ml(std::string_view text) { return replace_all(shell_quote(text), "${{", "$''{{"); }

// The names that differ between a job's inputs and its outputs.
struct DataDirection {
  const char* property;
  const char* type_key;
  const char* mode;
};
constexpr DataDirection kInput{.property = "inputs", .type_key = "jobInputType", .mode = "ReadOnlyMount"};
constexpr DataDirection kOutput{.property = "outputs", .type_key = "jobOutputType", .mode = "ReadWriteMount"};

// `az ml` takes azureml:NAME:VERSION and azureml:NAME@LABEL, and sends the asset's whole path.
void expand_asset_name(Value& name, const std::string& collection_path) {
  const auto [scheme, rest] = cut(name.text(), ":");
  if (scheme != "azureml" || rest.starts_with("//")) return;
  const auto asset = replace_all(replace_all(rest, ":", "/versions/"), "@", "/labels/");
  name = rest.starts_with('/') ? rest : collection_path + "/" + asset;
}

void expand_asset_names(Value& properties, const std::string& workspace_path) {
  if (properties.has("environmentId"))
    expand_asset_name(properties.slot("environmentId"), workspace_path + "/environments");
  if (!properties.has("inputs")) return;
  for (auto& [name, input] : properties.slot("inputs").edit_members()) {
    const auto* collection = input["jobInputType"].text().ends_with("_model") ? "/models" : "/data";
    if (input.has("uri")) expand_asset_name(input.slot("uri"), workspace_path + collection);
  }
}

class Renderer {
 public:
  Renderer(const Job& job, const Settings& settings, const Facts& facts)
      : job_(job),
        settings_(settings),
        facts_(facts),
        spec_(with_one_machine_size(job.spec, "azure-ml", plan_.notices)),
        role_(spec_.roles.begin()->first),
        distribution_(choose_distribution(spec_, job.bundle)) {}

  Plan render() {
    add_names();
    add_assets();
    add_compute();
    add_resources();
    add_command();
    add_time_limit();

    plan_.body = Map{{"properties", std::move(properties_)}};
    if (!spec_.overlay.empty()) merge_into(plan_.body, spec_.overlay);
    expand_asset_names(plan_.body.slot("properties"), settings_.workspace_path);
    check_limits(plan_.body["properties"]);
    add_record(plan_, job_);

    report_success_rule();
    warn_of_foreign_buckets(job_, "Azure", plan_.notices);
    return std::move(plan_);
  }

 private:
  [[nodiscard]] const Size& size() const { return spec_.roles.at(role_).size; }
  [[nodiscard]] bool asks_for_a_size() const { return size() != Size(); }

  void add_names() {
    properties_.set("jobType", "Command");
    properties_.set("displayName", spec_.name);
    properties_.set("experimentName", settings_.experiment.get());
    properties_.set_unless_empty("tags", spec_.labels);

    const auto metadata = encode_metadata(job_, {{kProcessesKey, std::to_string(distribution_.processes_per_node)}});
    properties_.set("properties", metadata_properties(metadata));
  }

  void add_assets() {
    properties_.set("codeId", code_asset_of(settings_.workspace_path, job_).id);
    const auto code = job_.archive ? format_size(job_.archive->size) + " of code" : "the launcher";
    if (image_of(spec_, role_).empty() && spec_.overlay["properties"].has("environmentId")) {
      plan_.submit_only_steps.push_back(fmt::format("register {}, unless it exists", code));
      return;
    }

    const auto& image = require_image(spec_, role_, "an Azure ML job");
    const auto environment = environment_id(settings_.workspace_path, image);
    properties_.set("environmentId", environment);
    plan_.shared.emplace_back(Map{{"id", environment}, {"properties", Map{{"image", image}, {"osType", "Linux"}}}});
    plan_.submit_only_steps.push_back(fmt::format("register {} and the image {}, unless they exist", code, image));
  }

  void add_compute() {
    if (settings_.is_serverless()) {
      if (spec_.spot) properties_.set("queueSettings", Map{{"jobTier", "Spot"}});
      return;
    }

    properties_.set("computeId", settings_.cluster_path());
    if (asks_for_a_size() || spec_.spot) {
      plan_.notices.ignored("the cluster decides size and priority, so the job's size and --spot are ignored");
    }
  }

  void add_resources() {
    // PyTorch's data loaders need more shared memory than the default of 2g.
    Value resources = Map{{"instanceCount", node_count(spec_)}, {"shmSize", "16g"}};
    if (!settings_.vm_size.empty()) {
      check_azure_size(settings_.vm_size, size().accelerator, AzureEra::today, plan_.notices);
      resources.set("instanceType", settings_.vm_size);
    } else if (asks_for_a_size() && settings_.is_serverless()) {
      resources.set("instanceType", choose_azure_size(size(), AzureEra::today, plan_.notices).name);
    }
    properties_.set("resources", std::move(resources));

    if (node_count(spec_) < replica_count(spec_)) {
      plan_.notices.note(fmt::format("Azure ML runs parameter servers on the workers' VMs, so the job has {}",
                                     count_of(static_cast<std::size_t>(node_count(spec_)), "VM")));
    }
  }

  void add_command() {
    spec_.mounts = folders_to_mount(job_);
    const auto& mounts = spec_.mounts;
    StringMap mount_expressions;
    for (const auto& mount : mounts) mount_expressions[mount.path] = add_mount(mount);
    const CommandLineBuilder line(quote_for_azure_ml, mount_expressions);
    line.report_mounts(mounts, plan_.notices);

    Strings launcher{"env"};
    append(launcher, add_variables(line));
    append(launcher, {"sh", kLauncherFile});
    if (job_.archive) append(launcher, {"--code", kArchiveFile});

    properties_.set_unless_empty("distribution", distribution_property(distribution_, spec_));
    properties_.set("command", fmt::format("{} {} {} -- {}", line.words(launcher), rank_options(distribution_),
                                           line.options(job_, spec_, mounts), line.words(program())));
  }

  // Only an output can be written to, so each writable mount is one.
  // Returns the expression that the service replaces with the mount's path.
  std::string add_mount(const Mount& mount) {
    const auto uri = parse_uri(mount.source);
    const auto datastore = find_or_add_datastore(plan_, uri, settings_, facts_);
    // A serverless job has no identity of its own.
    if (datastore.is_keyless && settings_.is_serverless()) {
      properties_.set("identity", Map{{"identityType", "UserIdentity"}});
    }

    const bool holds_job_dir = job_.results && uri.below(*job_.results);
    const auto& direction = mount.read_only ? kInput : kOutput;
    const auto* purpose = holds_job_dir && !mount.read_only ? "results" : "data";
    const auto name = fmt::format("{}_{}", purpose, mounts_by_purpose_[purpose]);
    ++mounts_by_purpose_[purpose];
    const Map entry{
        {direction.type_key, "uri_folder"}, {"mode", direction.mode}, {"uri", datastore_folder_uri(datastore, uri)}};
    properties_.slot(direction.property).set(name, entry);

    return "\"${{" + std::string(direction.property) + "." + name + "}}\"";
  }

  // Returns NAME=VALUE for each variable that the command must set, because the service would not pass it on as it is.
  Strings add_variables(const CommandLineBuilder& line) {
    Strings assignments;
    for (const auto& [name, value] : role_variables(spec_, role_)) {
      if (line.is_plain(value)) {
        // The names are unique, and `set` would compare each with all before it.
        properties_.slot("environmentVariables").edit_members().emplace_back(name, value);
      } else {
        assignments.push_back(name + "=" + value);
      }
    }
    return assignments;
  }

  [[nodiscard]] Strings program() const {
    auto spec = spec_;
    if (distribution_.replaces_torchrun) {
      // Any of these would put torchrun in front of the program.
      spec.nproc_per_node = 0;
      spec.nproc_is_auto = false;
      spec.framework = Framework::none;
    }
    return program_command(spec, job_.bundle, role_, default_python(spec_));
  }

  void add_time_limit() {
    if (!spec_.max_run_time) return;
    const auto iso_duration = fmt::format("PT{}S", spec_.max_run_time->count());
    properties_.set("limits", Map{{"jobLimitsType", "Command"}, {"timeout", iso_duration}});
  }

  void report_success_rule() {
    if (replica_count(spec_) == 1 || success_rule(spec_) != SuccessRule::chief) return;

    const auto* message = "an Azure ML job ends when all its workers do, not with its chief";
    const bool chosen_by_user = spec_.success.has_value();
    if (chosen_by_user) {
      plan_.notices.ignored(message);
    } else {
      plan_.notices.note(message);
    }
  }

  const Job& job_;
  const Settings& settings_;
  const Facts& facts_;
  Plan plan_;
  // The job's spec with one size for all roles, so that `role_` stands for every one of them.
  JobSpec spec_;
  RoleKind role_;
  Distribution distribution_;
  Value properties_;
  std::map<std::string, int> mounts_by_purpose_;
};

}  // namespace

Plan render(const Job& job, const Settings& settings, const Facts& facts) {
  return Renderer(job, settings, facts).render();
}

}  // namespace train::azure_ml
