#include "backends/batch-ai/render.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "backends/common/command_line.hpp"
#include "backends/common/job_metadata.hpp"
#include "backends/common/staging.hpp"
#include "core/base/digest.hpp"
#include "core/base/percent.hpp"
#include "core/document/json.hpp"
#include "core/launcher/launcher.hpp"

namespace train::batch_ai {
namespace {

constexpr std::string_view kStartScript =
#include "backends/batch-ai/start.py.inc"
    ;
constexpr const char* kStart = "$AZ_BATCHAI_INPUT_SCRIPT/start.py";

// start.py decodes it. The colon and the others that stay mean nothing to any shell.
std::string encode_word(std::string_view text) {
  return text.empty() ? "%" : replace_all(url_encode(text, "/=,:@+"), "~", "%7E");
}

class Renderer {
 public:
  Renderer(const Job& job, const SettingValues& settings)
      : job_(job),
        settings_(settings),
        spec_(with_one_shape(job.spec, "batch-ai", plan_.notices)),
        role_(spec_.roles.begin()->first),
        mounts_(spec_.mounts) {
    if (!job.staging || !job.staging->is_azure()) {
      throw usage_error("Batch AI keeps a job's code and logs in Azure storage",
                        "give --job-dir or --staging-bucket https://ACCOUNT.file.core.windows.net/SHARE/PATH");
    }
    home_ = *job.staging;
  }

  Plan render() {
    const auto scripts = stage_scripts();
    mount_packages(mounts_, job_, azure::data_access().mountable);
    const auto code = job_.archive ? ensure_mounted(mounts_, code_location(job_, ""), true) : "";
    StringMap places;
    const auto home = folder_of(home_);
    for (const auto& mount : mounts_) {
      const auto uri = parse_uri(mount.source);
      places[mount.path] = folder_of(uri.root()) + (uri.path.empty() ? "" : encode_word("/" + uri.path));
      if (mount.read_only && std::ranges::count(spec_.mounts, mount.path, &Mount::path) > 0)
        plan_.notices.ignored("backend batch-ai ignores read-only, so the job can write to " + mount.source);
    }
    const CommandLineBuilder line(encode_word, places);
    line.report_mounts(spec_.mounts, plan_.notices);
    warn_of_foreign_buckets(job_, "Azure", plan_.notices);

    // Parameter servers share the workers' nodes.
    const int servers = replica_count(spec_, RoleKind::ps);
    const int nodes = std::max(replica_count(spec_) - servers, servers);
    properties_ = Map{{"cluster", Map{{"id", cluster_path(settings_)}}}, {"nodeCount", nodes}};
    add_commands(line, code);
    properties_.set("stdOutErrPathPrefix", home);
    properties_.slot("inputDirectories").push(Map{{"id", "SCRIPT"}, {"path", folder_of(scripts)}});
    properties_.slot("outputDirectories")
        .push(Map{{"id", "DEFAULT"},
                  {"pathPrefix", folder_of(job_.results && job_.results->is_azure() ? *job_.results : home_)}});
    add_container();
    properties_.set_if("mountVolumes", job_volumes_);
    if (spec_.max_run_time)
      properties_.slot("constraints").set("maxWallClockTime", fmt::format("PT{}S", spec_.max_run_time->count()));
    if (!has_workspaces(settings_)) {
      plan_.body.set("location", location(settings_));
      properties_.set_if("experimentName", settings_.get(azure::kExperiment));
    }
    plan_.body.set("properties", std::move(properties_));
    reserve_volume_keys(plan_, {.keys = {"properties", "mountVolumes"}}, job_stores_);
    if (!spec_.overlay.empty()) merge_into(plan_.body, spec_.overlay);
    add_cluster(nodes);
    return std::move(plan_);
  }

 private:
  Uri stage_scripts() {
    auto folder = home_.child(
        "packages/launcher-" +
        sha256_hex(std::string(kStartScript)
                       .append(launcher_script(job_.spec, job_.bundle,
                                               {.supervises = true, .moves_paths = true, .prepares_once = true})))
            .substr(0, 12));
    plan_.uploads.push_back(
        {folder.child("start.py"), nullptr, std::string(kStartScript), settings_.is_on(kCreateCluster)});
    plan_.uploads.push_back(
        {folder.child("launcher.sh"), nullptr,
         launcher_script(job_.spec, job_.bundle, {.supervises = true, .moves_paths = true, .prepares_once = true})});
    plan_.submit_only_steps.push_back("upload the launcher to " + folder.text());
    if (job_.archive) upload_code_to(plan_, job_, code_location(job_, ""));
    return folder;
  }

  // Where `uri` is on a node. A mount of the cluster's saves sending the key; the older API has no others.
  std::string folder_of(const Uri& uri) {
    auto& root = roots_[uri.root().text()];
    if (root.empty()) {
      const auto* service = uri.kind == Uri::Kind::azure_files ? "files" : "blob";
      const auto own = roots_.size() == 1 ? "afs" : join({service, uri.account, uri.container}, "-");
      auto folder = azure::name_for_store(settings_, kClusterMount, uri);
      const bool assumed = !has_workspaces(settings_) && !settings_.has(kClusterExists);
      if (folder.empty() && (makes_cluster(settings_) || assumed)) folder = own;
      if (folder.empty() && !has_workspaces(settings_)) {
        throw usage_error(fmt::format("the cluster does not mount {}, and a job of this API cannot", uri.root().text()),
                          "use a share that it mounts, or --api-version 2018-05-01");
      }
      if (folder.empty() || makes_cluster(settings_)) {
        add_volume(folder.empty() ? job_volumes_ : cluster_volumes_, uri, folder.empty() ? own : folder);
        (folder.empty() ? job_stores_ : cluster_stores_).push_back(uri);
      }
      root = folder.empty() ? "$AZ_BATCHAI_JOB_MOUNT_ROOT/" + own : "$AZ_BATCHAI_MOUNT_ROOT/" + folder;
    }
    return uri.path.empty() ? root : root + "/" + uri.path;
  }

  void add_commands(const CommandLineBuilder& line, const std::string& code) {
    auto& variables = properties_.slot("environmentVariables");
    variables.push(Map{{"name", kMarksVariable}, {"value", encode_metadata(job_, {{"home", home_.text()}})}});
    Strings assignments;
    for (const auto& [name, value] : role_variables(spec_, role_)) {
      line.is_plain(value) ? variables.push(Map{{"name", name}, {"value", value}})
                           : assignments.push_back(name + "=" + value);
    }
    if (!job_.secret_values.empty() && !has_workspaces(settings_))
      throw usage_error("--secret takes --api-version 2018-05-01");
    for (const auto& [name, value] : job_.secret_values)
      properties_.slot("secrets").push(
          Map{{"name", name}, {"value", value.empty() ? "<the value of " + name + ">" : value}});

    const int workers = replica_count(spec_, RoleKind::chief) + replica_count(spec_, RoleKind::worker);
    auto options = trim(line.words(assignments) + " " + line.options(job_, spec_, mounts_));
    if (job_.archive) options += " --code " + line.word(code);
    if (installs_anything(spec_, job_.bundle)) {
      // Once for each node, whose processes then share the result.
      options += " --reuse $AZ_BATCHAI_JOB_TEMP/train-ready";
      properties_.slot("jobPreparation")
          .set("commandLine", fmt::format("{} {} alone 1 {} --roles chief:1 -- true", python_, kStart, options));
    }
    const auto program = line.words(program_words(spec_, job_.bundle, role_, default_python(spec_)));
    add_toolkit([&](const char* task) { return fmt::format("{} {} {} -- {}", task, workers, options, program); });
  }

  // The custom toolkit runs on one node only, so several replicas of any other framework go through TensorFlow's.
  void add_toolkit(const std::function<std::string(const char* task)>& arguments) {
    const int replicas = replica_count(spec_);
    const int servers = replica_count(spec_, RoleKind::ps);
    Value toolkit = Map{{"pythonScriptFilePath", kStart}, {"pythonInterpreterPath", python_}};
    if (spec_.framework == Framework::pytorch && has_workspaces(settings_) && servers == 0) {
      merge_into(toolkit,
                 Map{{"commandLineArgs", arguments(replicas == 1 ? "alone" : "rank")}, {"processCount", replicas}});
      properties_.set("pyTorchSettings", std::move(toolkit));
    } else if (replicas == 1 && spec_.framework != Framework::tensorflow) {
      properties_.slot("customToolkitSettings")
          .set("commandLine", fmt::format("{} {} {}", python_, kStart, arguments("alone")));
    } else {
      toolkit.set("masterCommandLineArgs", arguments(replicas == 1 ? "alone" : "worker"));
      if (replicas > 1)
        merge_into(toolkit, Map{{"workerCommandLineArgs", arguments("worker")},
                                {"workerCount", replicas - servers},
                                {"parameterServerCount", servers}});
      if (servers > 0) toolkit.set("parameterServerCommandLineArgs", arguments("ps"));
      properties_.set("tensorFlowSettings", std::move(toolkit));
    }
  }

  void add_container() {
    const auto& image = image_of(spec_, role_);
    if (image.empty()) return;  // it runs on the VM itself
    auto& container = properties_.slot("containerSettings");
    container.slot("imageSourceRegistry").set("image", image);
    if (has_workspaces(settings_)) container.set("shmSize", "8g");
  }

  void add_cluster(int nodes) {
    if (makes_cluster(settings_)) {
      const auto& cluster =
          plan_.shared.emplace_back(cluster_body(spec_, nodes, cluster_volumes_, settings_, plan_.notices));
      reserve_volume_keys(plan_, {PlanPath::Section::shared, 0, {"properties", "nodeSetup", "mountVolumes"}},
                          cluster_stores_);
      plan_.submit_only_steps.push_back("create the cluster, if it is missing, as " + to_json(cluster));
      return;
    }
    Strings unused;
    if (spec_.roles.at(role_).size != Size()) unused.emplace_back("the job's size");
    if (spec_.spot) unused.emplace_back("--spot");
    for (const auto* setting : {&kVmSize, &kMinNodes, &kMaxNodes, &kVmImage, &kAdminUser, &kSshKey}) {
      if (settings_.has(*setting)) unused.push_back(fmt::format("--{}", setting->name));
    }
    if (unused.empty()) return;
    const auto message =
        fmt::format("the cluster decides size and priority, so {} only would shape a new one (--create-cluster)",
                    join(unused, ", "));
    settings_.is_on(kCreateCluster) ? plan_.notices.note(message) : plan_.notices.ignored(message);
  }

  const Job& job_;
  const SettingValues& settings_;
  Plan plan_;
  JobSpec spec_;
  RoleKind role_;
  std::string python_ = default_python(spec_);
  std::vector<Mount> mounts_;
  // Holds the code and the logs.
  Uri home_;
  // By container or share.
  StringMap roots_;
  Value job_volumes_;
  Value cluster_volumes_;
  std::vector<Uri> job_stores_;
  std::vector<Uri> cluster_stores_;
  Value properties_;
};

}  // namespace

Plan render(const Job& job, const SettingValues& settings) { return Renderer(job, settings).render(); }

}  // namespace train::batch_ai
