#include "backends/azure-ml/render.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "backends/common/azure/vm_sizes.hpp"
#include "backends/common/command_line.hpp"
#include "backends/common/job_metadata.hpp"
#include "backends/common/secret_lookups.hpp"
#include "backends/common/staging.hpp"
#include "core/base/digest.hpp"
#include "core/launcher/launcher.hpp"

namespace train::azure_ml {
namespace {

// The service replaces ${{...}} even within quotes, so a user's is cut in two.
std::string quote(std::string_view text) { return replace_all(shell_quote(text), "${{", "$''{{"); }

class Renderer {
 public:
  Renderer(const Job& job, const SettingValues& settings)
      : job_(job),
        settings_(settings),
        spec_(with_one_shape(job.spec, "azure-ml", plan_.notices)),
        role_(spec_.roles.begin()->first),
        workspace_(workspace_path(settings)) {}

  Plan render() {
    const auto& image = image_of(spec_, role_);
    if (image.empty())
      throw usage_error("an Azure ML job needs an image", "give --image, or --runtime-version for one with TensorFlow");
    const int processes =
        spec_.framework == Framework::pytorch && program_of(spec_, role_).kind != Program::Kind::command
            ? processes_per_node(spec_, job_.bundle, role_)
            : 0;
    properties_ = Map{{"jobType", "Command"},
                      {"displayName", spec_.name},
                      {"experimentName", azure::name_setting(settings_, azure::kExperiment, "", "train")}};
    properties_.set_if("tags", spec_.labels);
    properties_.slot("properties")
        .set(kMarksProperty, encode_metadata(job_, {{"processes", std::to_string(std::max(1, processes))}}));
    // Named by content, so that each is registered once.
    properties_.set(
        "codeId",
        asset("codes", launcher_script(
                           job_.spec, job_.bundle,
                           {.supervises = true, .reads_tf_config = true, .moves_paths = true, .prepares_once = true}) +
                           (job_.archive ? job_.archive->digest : "")));
    properties_.set("environmentId", asset("environments", image));
    plan_.shared.emplace_back(
        Map{{"id", properties_["environmentId"]}, {"properties", Map{{"image", image}, {"osType", "Linux"}}}});
    plan_.submit_only_steps.push_back(
        fmt::format("register {} and the image {}, unless they are there",
                    job_.archive ? format_size(job_.archive->size) + " of code" : "the launcher", image));
    add_resources();
    add_command(processes);
    if (spec_.max_run_time)
      properties_.set(
          "limits", Map{{"jobLimitsType", "Command"}, {"timeout", fmt::format("PT{}S", spec_.max_run_time->count())}});
    plan_.body = Map{{"properties", std::move(properties_)}};
    if (!spec_.overlay.empty()) merge_into(plan_.body, spec_.overlay);
    warn_of_foreign_buckets(job_, "Azure", plan_.notices);
    return std::move(plan_);
  }

 private:
  [[nodiscard]] std::string asset(std::string_view kind, const std::string& content) const {
    return fmt::format("{}/{}/train-{}/versions/1", workspace_, kind, sha256_hex(content).substr(0, 32));
  }

  void add_resources() {
    const auto& size = spec_.roles.at(role_).size;
    Value resources = Map{{"instanceCount", replica_count(spec_)}, {"shmSize", "16g"}};
    if (settings_.has(azure::kCluster)) {
      properties_.set("computeId", workspace_ + "/computes/" + azure::name_setting(settings_, azure::kCluster));
      if (size != Size() || spec_.spot)
        plan_.notices.ignored("the cluster decides size and priority, so the job's size and --spot are ignored");
    } else if (spec_.spot) {
      properties_.slot("queueSettings").set("jobTier", "Spot");
    }
    if (settings_.has(kVmSize)) {
      check_azure_size(settings_.get(kVmSize), size.accelerator, false, plan_.notices);
      resources.set("instanceType", settings_.get(kVmSize));
    } else if (size != Size() && !settings_.has(azure::kCluster)) {
      resources.set("instanceType", choose_azure_size(size, false, plan_.notices).name);
    }
    properties_.set("resources", std::move(resources));
  }

  std::string datastore_for(const Uri& uri) {
    auto known = azure::name_for_store(settings_, kDatastore, uri);
    const bool keyless =
        known.empty() ? !settings_.is_on(kCopyStorageKey) : contains(settings_.all(kKeylessDatastore), known);
    // A serverless job has no identity of its own.
    if (keyless && !settings_.has(azure::kCluster)) properties_.slot("identity").set("identityType", "UserIdentity");
    if (!known.empty()) return known;
    const bool share = uri.kind == Uri::Kind::azure_files;
    auto name =
        fmt::format("train_{}_{}_{}", share ? "files" : "blob", uri.account, replace_all(uri.container, "-", "_"));
    const auto id = workspace_ + "/datastores/" + name;
    if (!Value(plan_.shared).find("id", id).is_null()) return name;
    Value credentials = Map{{"credentialsType", settings_.is_on(kCopyStorageKey) ? "AccountKey" : "None"}};
    if (settings_.is_on(kCopyStorageKey)) credentials.set("secrets", Map{{"secretsType", "AccountKey"}});
    plan_.shared.emplace_back(Map{{"id", id},
                                  {"properties", Map{{"datastoreType", share ? "AzureFile" : "AzureBlob"},
                                                     {"accountName", uri.account},
                                                     {share ? "fileShareName" : "containerName", uri.container},
                                                     {"endpoint", uri.suffix},
                                                     {"credentials", credentials}}}});
    if (settings_.is_on(kCopyStorageKey)) {
      reserve_secret(
          plan_, {PlanPath::Section::shared, plan_.shared.size() - 1, {"properties", "credentials", "secrets", "key"}},
          azure_account_key_of(uri));
    }
    plan_.submit_only_steps.push_back(
        fmt::format("register {} as the datastore {}, unless the workspace has one for it", uri.root().text(), name));
    return name;
  }

  // The job dir's mount is the job's output, and the others are its inputs.
  StringMap add_data(const std::vector<Mount>& mounts) {
    StringMap places;
    for (const auto& mount : mounts) {
      const auto uri = parse_uri(mount.source);
      const bool output = job_.results && uri.below(*job_.results) && !mount.read_only;
      const auto datastore = datastore_for(uri);
      auto& entries = properties_.slot(output ? "outputs" : "inputs");
      const auto name = fmt::format("{}_{}", output ? "results" : "data", entries.members().size());
      entries.set(name, Map{{output ? "jobOutputType" : "jobInputType", "uri_folder"},
                            {"mode", mount.read_only ? "ReadOnlyMount" : "ReadWriteMount"},
                            {"uri", fmt::format("azureml://datastores/{}/paths/{}{}", datastore, uri.path,
                                                uri.path.empty() ? "" : "/")}});
      places[mount.path] = fmt::format(R"("${{{{{}.{}}}}}")", output ? "outputs" : "inputs", name);
    }
    return places;
  }

  // Sets the distribution, and returns how the launcher learns its place from it.
  std::string distribute(int processes) {
    const int servers = replica_count(spec_, RoleKind::ps);
    const int replicas = replica_count(spec_);
    if (replicas == 1 && processes == 0) return fmt::format("--hosts 127.0.0.1:{}", kTensorFlowPort);
    if (replicas > 1 && success_rule(spec_) == SuccessRule::chief) {
      const auto* message = "an Azure ML job ends when all its workers do, not with its chief";
      spec_.success ? plan_.notices.ignored(message) : plan_.notices.note(message);
    }
    if (processes == 0 && (sets_tf_config(spec_) || servers > 0)) {
      properties_.set("distribution", Map{{"distributionType", "TensorFlow"},
                                          {"workerCount", replicas - servers},
                                          {"parameterServerCount", servers}});
      return "--place tf-config";
    }
    properties_.set("distribution",
                    Map{{"distributionType", "PyTorch"}, {"processCountPerInstance", std::max(1, processes)}});
    return std::string(R"(--rank "$NODE_RANK" --hosts "$MASTER_ADDR:0" --port "$MASTER_PORT")") +
           (processes > 0 ? " --keep RANK --keep WORLD_SIZE" : "");
  }

  void add_command(int processes) {
    auto mounts = spec_.mounts;
    mount_packages(mounts, job_, azure::data_access().mountable);
    const CommandLineBuilder line(quote, add_data(mounts));
    line.report_mounts(mounts, plan_.notices);
    Strings start{"env"};
    for (const auto& [name, value] : role_variables(spec_, role_)) {
      line.is_plain(value) ? properties_.slot("environmentVariables").set(name, value)
                           : start.push_back(name + "=" + value);
    }
    append(start, {"sh", kLauncherFile});
    if (job_.archive) append(start, {"--code", kArchiveFile});
    // The service starts each process itself, in the place of torchrun.
    auto direct = spec_;
    if (processes > 0) {
      direct.nproc_per_node = 0;
      direct.framework = Framework::unknown;
    }
    auto place = distribute(processes);
    if (processes > 1 && installs_anything(spec_, job_.bundle))
      place += R"( --reuse "$PWD/.train-ready" --turn "$LOCAL_RANK")";
    properties_.set("command",
                    fmt::format("{} {} {} -- {}", line.words(start), place, line.options(job_, spec_, mounts),
                                line.words(program_words(direct, job_.bundle, role_, default_python(spec_)))));
  }

  const Job& job_;
  const SettingValues& settings_;
  Plan plan_;
  JobSpec spec_;
  RoleKind role_;
  std::string workspace_;
  Value properties_;
};

}  // namespace

std::string workspace_path(const SettingValues& settings) {
  const auto provider = azure::provider_path(settings, "Microsoft.MachineLearningServices");
  return provider + "/workspaces/" + azure::name_setting(settings, azure::kWorkspace, "workspace");
}

Plan render(const Job& job, const SettingValues& settings) { return Renderer(job, settings).render(); }

}  // namespace train::azure_ml
