#include "backends/vertex/render.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "backends/common/staging.hpp"
#include "backends/vertex/machines.hpp"
#include "core/catalog/google_settings.hpp"
#include "core/launcher/launcher.hpp"
#include "core/spec/names.hpp"

namespace train::vertex {
namespace {

constexpr std::string_view kNfsFolder = "/mnt/nfs/";

std::string gcs_path(const Uri& uri, std::string_view what) {
  if (uri.kind != Uri::Kind::gcs)
    throw usage_error(fmt::format("Vertex cannot read {} from {}", what, uri.root().text()), "use a gs:// bucket");
  return trim_trailing(fmt::format("/gcs/{}/{}", uri.container, uri.path), '/');
}

// It travels in the request, so that a job with no code needs no bucket.
std::string launcher_text(const Job& job) {
  auto lines = split(launcher_script(job.spec, job.bundle, {.supervises = true, .reads_tf_config = true}), "\n");
  for (auto& line : lines) line = trim(line);
  std::erase_if(lines, [](const std::string& line) { return line.empty() || line.starts_with('#'); });
  return join(lines, "\n");
}

class Renderer {
 public:
  explicit Renderer(const Job& job) : job_(job), spec_(job.spec) {
    if (!spec_.tpu) return;
    // Vertex starts the one pool on every host of the slice.
    spec_.roles.erase(std::next(spec_.roles.begin()), spec_.roles.end());
    spec_.roles.begin()->second.replicas = 1;
    if (replica_count(job.spec) > 1)
      plan_.notices.warn(
          "Vertex counts a TPU slice as one replica, so every host has TRAIN_RANK 0 and no framework variables; the "
          "TPU's own tell them apart");
  }

  Plan render() {
    if (const auto parts = split(spec_.region, "-"); parts.size() == 3 && parts[2].size() == 1)
      throw usage_error(fmt::format("--region {} is a zone", spec_.region),
                        fmt::format("try --region {}-{}", parts[0], parts[1]));
    auto labels = spec_.labels;
    for (const std::string ours : {kJobLabel, kDigestLabel, kRolesLabel}) {
      if (labels.contains(ours)) throw usage_error("the label " + ours + " is set by train", "choose another key");
    }
    labels[kJobLabel] = dns_name(spec_.name, 63);
    labels[kDigestLabel] = job_.identity.digest;
    labels[kRolesLabel] = replace_all(replace_all(role_layout(spec_), ":", "-"), ",", "_");
    if (job_.archive) upload_code_to(plan_, job_, code_location(job_, "Vertex gets local code through a bucket"));
    Value job_spec = Map{{"workerPoolSpecs", pools()}};
    if (spec_.sets_output_variables && !spec_.job_dir.empty()) {
      job_spec.slot("baseOutputDirectory")
          .set("outputUriPrefix", job_.results && !is_remote(spec_.job_dir) ? job_.results->text() : spec_.job_dir);
    }
    job_spec.set_if("scheduling", scheduling());
    for (const auto& key : vertex_job_keys()) {
      job_spec.set_if(key, spec_.provider_settings[key]);
    }
    plan_.body = Map{{"displayName", spec_.name}, {"labels", labels}, {"jobSpec", std::move(job_spec)}};
    if (spec_.provider_settings.has("kmsKeyName"))
      plan_.body.slot("encryptionSpec").set("kmsKeyName", spec_.provider_settings["kmsKeyName"]);
    if (!spec_.overlay.empty()) merge_into(plan_.body, spec_.overlay);
    if (replica_count(spec_) > 1 && success_rule(spec_) == SuccessRule::all) {
      const auto* message = "a Vertex job ends when rank 0 does, and the other ranks are then stopped";
      spec_.success ? plan_.notices.ignored(message) : plan_.notices.note(message);
    }
    return std::move(plan_);
  }

 private:
  struct Pool {
    RoleKind role = RoleKind::chief;
    int first_rank = 0;
    int replicas = 0;
  };

  List pools() {
    std::vector<Pool> layout;
    int rank = 0;
    for (const auto& replica : replicas_of(spec_)) {
      const auto index = pool_of(replica, rank);
      layout.resize(std::max(layout.size(), index + 1));
      if (layout[index].replicas++ == 0) layout[index] = {replica.role, rank, 1};
      ++rank;
    }
    List result;
    for (const auto& pool : layout) result.push_back(pool.replicas == 0 ? Map() : pool_spec(pool));
    return result;
  }

  Value pool_spec(const Pool& pool) {
    const auto& role = spec_.roles.at(pool.role);
    Value result =
        Map{{"machineSpec", machine_spec(spec_, role, plan_.notices)}, {"replicaCount", std::to_string(pool.replicas)}};
    Value disk;
    disk.set_if("bootDiskType", role.boot_disk_type);
    if (role.boot_disk_gb > 0) disk.set("bootDiskSizeGb", role.boot_disk_gb);
    result.set_if("diskSpec", disk);
    for (const auto& mount : spec_.mounts) {
      const auto uri = parse_uri(mount.source);
      if (mount.read_only)
        plan_.notices.ignored("backend vertex ignores read-only, so the job can write to " + mount.source);
      if (uri.kind != Uri::Kind::nfs) continue;
      result.slot("nfsMounts")
          .push(Map{{"server", uri.account},
                    {"path", "/" + uri.path},
                    {"mountPoint", mount_path(mount).substr(kNfsFolder.size())}});
    }
    result.set_if("lustreMounts", role.provider_settings["lustreMounts"]);
    result.set(is_python_package(pool.role) ? "pythonPackageSpec" : "containerSpec", task(pool));
    return result;
  }

  // Vertex itself installs packages, but only into Google's own images.
  [[nodiscard]] bool is_python_package(RoleKind role) const {
    const auto& packages = spec_.code.packages;
    const bool all_in_buckets = !packages.empty() && std::ranges::all_of(packages, [](const std::string& uri) {
      return uri.starts_with("gs://");
    });
    return spec_.image_installs_packages && program_of(spec_, role).kind == Program::Kind::module && all_in_buckets &&
           !job_.archive && spec_.code.setup.empty() && !needs_our_variables(role);
  }

  // A command or entrypoint with no framework named gets Vertex's own TF_CONFIG and RANK, as it would from gcloud.
  [[nodiscard]] bool needs_our_variables(RoleKind role) const {
    return spec_.framework != Framework::unknown || spec_.tf_master || !spec_.roles.contains(RoleKind::chief) ||
           processes_per_node(spec_, job_.bundle, role) > 0;
  }

  [[nodiscard]] bool uses_launcher(RoleKind role) const {
    const auto kind = program_of(spec_, role).kind;
    if (kind == Program::Kind::entrypoint || is_python_package(role)) return false;
    return kind != Program::Kind::command || needs_preparation(spec_, job_.bundle) || needs_our_variables(role);
  }

  Value task(const Pool& pool) {
    const auto& program = program_of(spec_, pool.role);
    const auto& image = image_of(spec_, pool.role);
    if (image.empty())
      throw usage_error("a Vertex job needs an image", "give --image, or --runtime-version for one with TensorFlow");
    auto words = program_words(spec_, job_.bundle, pool.role, default_python(spec_));
    const auto take_first = [&](std::size_t count) {
      Strings first(words.begin(), words.begin() + static_cast<std::ptrdiff_t>(count));
      words.erase(words.begin(), words.begin() + static_cast<std::ptrdiff_t>(count));
      return first;
    };
    Value task;
    if (is_python_package(pool.role)) {
      task = Map{
          {"executorImageUri", image}, {"packageUris", spec_.code.packages}, {"pythonModule", take_first(3).back()}};
    } else {
      task.set("imageUri", image);
      task.set_if("command", uses_launcher(pool.role) ? launcher(pool.role) : take_first(program.words.size()));
    }
    task.set_if("args", words);
    task.set("env", variables(pool));
    return task;
  }

  Strings launcher(RoleKind role) {
    Strings command{"/bin/sh", "-c", launcher_text(job_), "launcher"};
    append(command, replica_count(spec_) > 1 ? Strings{"--place", "tf-config"}
                                             : Strings{"--hosts", fmt::format("127.0.0.1:{}", kTensorFlowPort)});
    if (job_.archive)
      append(command, {"--code", gcs_path(code_location(job_, ""), "code"), "--digest", job_.archive->digest});
    for (const auto& [name, location] : job_.bundle.remote_files)
      append(command, {"--from", gcs_path(parse_uri(location), "a package"), "--fetch", name});
    append(command, launcher_options(spec_, job_.bundle, role, default_python(spec_)));
    for (const auto& name : replica_count(job_.spec) > replica_count(spec_) ? framework_variable_names() : Strings())
      append(command, {"--keep", name});
    command.emplace_back("--");
    return command;
  }

  List variables(const Pool& pool) {
    auto all = role_variables(spec_, pool.role);
    if (!uses_launcher(pool.role)) {
      all.insert({{"TRAIN_ROLE", name_of(pool.role)}, {"TRAIN_WORLD_SIZE", std::to_string(replica_count(spec_))}});
      if (pool.replicas == 1)
        all.insert({{"TRAIN_INDEX", std::to_string(pool.first_rank - first_rank(spec_, pool.role))},
                    {"TRAIN_RANK", std::to_string(pool.first_rank)}});
      if (pool.replicas > 1)
        plan_.notices.note(
            fmt::format("{} replicas find their index in Vertex's TF_CONFIG; TRAIN_INDEX and TRAIN_RANK take "
                        "--framework and a named program",
                        name_of(pool.role)));
      if (spec_.tf_master && replica_count(spec_) > 1)
        plan_.notices.warn(
            "Vertex's TF_CONFIG says chief, not master, and train cannot change that for an image's own entrypoint");
    }
    List env;
    for (const auto& [name, value] : all) {
      // A variable needs a value. Vertex sets the AIP_ ones itself, and expands $(NAME).
      const bool ours = !spec_.env.contains(name) && !spec_.roles.at(pool.role).env.contains(name);
      if (ours && (value.empty() || name.starts_with("AIP_"))) continue;
      env.emplace_back(Map{{"name", name}, {"value", replace_all(value, "$(", "$$(")}});
    }
    if (env.size() > 100) throw usage_error("a Vertex pool takes at most 100 variables", "send some with --file");
    return env;
  }

  Value scheduling() {
    const auto& google = spec_.provider_settings;
    const bool flex_start = google.has("flexStart");
    if (spec_.spot && flex_start)
      throw usage_error("--spot and --flex-start are different kinds of capacity", "keep one of them");
    Value result;
    if (spec_.max_run_time) result.set("timeout", fmt::format("{}s", spec_.max_run_time->count()));
    if (spec_.spot || flex_start) result.set("strategy", flex_start ? "FLEX_START" : "SPOT");
    if (flex_start) result.set_if("maxWaitDuration", google["maxWaitTime"]);
    if (!flex_start && google.has("maxWaitTime"))
      plan_.notices.ignored(
          "Vertex limits the wait only for --flex-start, so maxWaitTime is ignored; --start-timeout limits it while "
          "train waits");
    if (google.has("priority")) plan_.notices.ignored("backend vertex ignores priority");
    for (const auto* key : {"restartJobOnWorkerRestart", "disableRetries"}) result.set_if(key, google[key]);
    return result;
  }

  const Job& job_;
  JobSpec spec_;
  Plan plan_;
};

}  // namespace

std::size_t pool_of(const Replica& replica, int rank) { return rank == 0 ? 0 : static_cast<std::size_t>(replica.role); }

std::string mount_path(const Mount& mount) {
  const auto uri = parse_uri(mount.source);
  if (uri.kind == Uri::Kind::gcs) return gcs_path(uri, "data");
  return mount.path.starts_with(kNfsFolder) ? mount.path
                                            : std::string(kNfsFolder) + replace_all(mount.path.substr(1), "/", "-");
}

Plan render(const Job& job) { return Renderer(job).render(); }

}  // namespace train::vertex
