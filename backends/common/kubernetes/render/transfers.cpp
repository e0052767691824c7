#include "backends/common/kubernetes/render/transfers.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "backends/common/grant_lookups.hpp"
#include "backends/common/kubernetes/render/code_delivery.hpp"
#include "backends/common/kubernetes/render/objects.hpp"
#include "core/base/error.hpp"
#include "core/launcher/results.hpp"
#include "core/os/paths.hpp"
#include "core/spec/mentions.hpp"
#include "core/spec/names.hpp"
#include "core/storage/grantor.hpp"

namespace train::k8s {
namespace {

// For all of a job's copies together. A Secret holds 1 MiB.
constexpr std::size_t kMaxCopyGrantBytes = 960 * kKiB;
constexpr const char* kJobDirGrantKey = "job-dir";
// The Job controller sets it on each pod. Its newer name needs Kubernetes 1.27.
constexpr const char* kJobUidLabel = "controller-uid";

std::string launch_file(const std::string& key) { return fmt::format("{}/{}", kLaunchFolder, key); }

Strings roles_with_entrypoint(const JobSpec& spec) {
  Strings names;
  for (const auto& [kind, role] : spec.roles) {
    if (program_of(spec, kind).is_entrypoint()) names.push_back(name_of(kind));
  }
  return names;
}

bool is_downloaded(const Mount& mount) { return mount.is_copy && has_grants(parse_uri(mount.source)); }

// How the pods write to the job dir. One of the three is set.
struct WayToJobDir {
  std::string folder;
  std::optional<Uri> through_grant;
  // Why they cannot.
  std::string obstacle;
};

WayToJobDir find_way_to_job_dir(const Job& job) {
  const auto& spec = job.spec;
  if (spec.job_dir.empty()) return {.obstacle = "the job has no job dir"};

  if (!job.results) {
    if (is_remote(spec.job_dir)) return {.obstacle = "the job dir is in no store that train knows"};
    // Only the user knows how to read such a volume, so it is no place for logs alone.
    const bool is_in_overlay = OwnVolumes(JobSpec{.overlay = spec.overlay}).hold(spec.job_dir);
    if (is_in_overlay && !spec.save_dirs.empty()) return {.folder = spec.job_dir};
    return {.obstacle = is_in_overlay ? "train cannot read the overlay's volume that holds the job dir"
                                      : "the job dir is on each replica's own disk"};
  }

  auto writable = spec.mounts;
  std::erase_if(writable, [](const Mount& mount) { return mount.read_only; });
  // A SAS in the job dir's URL may grant what the mount's login cannot.
  const auto folder = job.results->query.empty() ? mounted_path(writable, *job.results) : std::nullopt;
  if (folder) return {.folder = *folder};
  if (has_grants(*job.results)) return {.through_grant = job.results};
  return {.obstacle = "the job dir is not in a mount that can be written to"};
}

class TransfersBuilder {
 public:
  TransfersBuilder(const Job& job, const Settings& settings, const Layout& layout, Plan& plan)
      : job_(job), settings_(settings), layout_(layout), plan_(plan), entrypoints_(roles_with_entrypoint(job.spec)) {}

  void add_copies(std::vector<Mount>& mounts) {
    const auto& all = job_.spec.mounts;
    const auto downloads = static_cast<std::size_t>(std::ranges::count_if(all, is_downloaded));
    std::erase_if(mounts, [](const Mount& mount) { return mount.is_copy; });

    for (const auto& copy : all) {
      if (!copy.is_copy) continue;
      refuse_entrypoints("--mount mode=copy");
      const auto source = parse_uri(copy.source);
      plan_.notices.note(fmt::format("copy: {} to {}", source.text(), copy.path));

      std::string location;
      if (has_grants(source)) {
        const auto key = fmt::format("copy-{}", grants_.size() + 1);
        location = add_grant(key, copy_grant_of(job_, copy, kMaxCopyGrantBytes / downloads));
        plan_.submit_only_steps.push_back(fmt::format("list {}, and sign expiring access to its files", source.text()));
      } else {
        location = ensure_mounted(mounts, source, /*read_only=*/true);
      }
      append(transfers_.launcher_options, copy_in_options(location, copy.path));
      transfers_.features.copies_in = true;
    }
  }

  void add_results() {
    const bool saves = !job_.spec.save_dirs.empty();
    if (!saves && !job_.spec.keeps_logs) return;

    const auto way = find_way_to_job_dir(job_);
    if (saves) check_can_save(way);
    if (!saves && !can_keep_logs(way)) return;

    auto location = way.folder;
    if (way.through_grant) {
      location = add_grant(kJobDirGrantKey, job_dir_grant_of(job_.spec, *way.through_grant));
      plan_.submit_only_steps.push_back("sign expiring access for writing to " + way.through_grant->text());
    }
    append(transfers_.launcher_options, results_options(job_.spec, location, launch_file(kInstanceKey)));
    transfers_.features.saves_folders = saves;
    transfers_.features.keeps_logs = job_.spec.keeps_logs;
    if (job_.spec.keeps_logs) add_instance_file();
  }

  Transfers finish() {
    if (!grants_.empty()) add_grants_secret();
    return std::move(transfers_);
  }

 private:
  // The launcher cannot start an entrypoint, which only the image knows.
  void refuse_entrypoints(std::string_view flag) const {
    if (entrypoints_.empty()) return;
    throw usage_error(fmt::format("{} does not work with an image's own entrypoint", flag),
                      "name the program with --command");
  }

  void check_can_save(const WayToJobDir& way) const {
    refuse_entrypoints("--save-dir");
    if (way.obstacle.empty()) return;
    throw usage_error("--save-dir has nowhere to save to: " + way.obstacle,
                      "give a --job-dir in a bucket, container, share or PVC");
  }

  bool can_keep_logs(const WayToJobDir& way) {
    auto& notices = plan_.notices;
    const char* entrypoint = "an image's own entrypoint runs without train's launcher; name the program with --command";
    if (entrypoints_.size() == job_.spec.roles.size()) {
      notices.note(fmt::format("logs are not kept: {}", entrypoint));
      return false;
    }
    if (!way.obstacle.empty()) {
      notices.note(
          fmt::format("logs are not kept: {}; give a --job-dir in a bucket, container, share or PVC", way.obstacle));
      return false;
    }
    if (!entrypoints_.empty())
      notices.note(fmt::format("logs are not kept of the {}: {}", join(entrypoints_, " and "), entrypoint));
    return true;
  }

  // Returns its location for the launcher.
  std::string add_grant(const std::string& key, SecretLookup lookup) {
    grants_.emplace_back(key, std::move(lookup));
    transfers_.features.uses_grants = true;
    return "file:" + launch_file(key);
  }

  void add_instance_file() {
    // Only a Job's own pods are told their job's UID.
    if (*layout_.kind == kJob) {
      const Value item = Map{{"path", kInstanceKey}, {"fieldRef", Map{{"fieldPath", label_field(kJobUidLabel)}}}};
      transfers_.files.emplace_back(Map{{"downwardAPI", Map{{"items", List(1, item)}}}});
      return;
    }

    // Not immutable: a node would go on serving that of an earlier job with this name.
    const auto name = dns_name(job_.spec.name) + kInstanceSuffix;
    auto config_map = new_object(kConfigMap, name, job_.spec, settings_);
    config_map.set("data", Map{{kInstanceKey, kUnknownInstance}});
    plan_.owned.push_back(std::move(config_map));
    plan_.submit_only_steps.push_back("write the job's UID into the ConfigMap " + name);
    transfers_.files.emplace_back(Map{{"configMap", Map{{"name", name}}}});
  }

  // It is not immutable either, so that running pods see it renewed.
  void add_grants_secret() {
    const auto name = dns_name(job_.spec.name) + kGrantsSuffix;
    auto secret = new_object(kSecret, name, job_.spec, settings_);
    Value source = Map{{"name", name}};

    // Logs are never a reason for a job not to start. A pod still waits for a Secret that is to come, because the
    // launcher's ConfigMap, which is in the same volume, is created after it.
    const bool is_only_for_logs = job_.spec.save_dirs.empty() && grants_.front().first == kJobDirGrantKey;
    if (is_only_for_logs) {
      secret.slot("metadata").slot("annotations").set(kOptionalAnnotation, "true");
      source.set("optional", true);
    }
    transfers_.files.emplace_back(Map{{"secret", source}});

    secret.set("stringData", Map());
    const auto index = add_secret(plan_, std::move(secret));
    for (auto& [key, lookup] : grants_) reserve_secret_key(plan_, index, key, std::move(lookup));
  }

  const Job& job_;
  const Settings& settings_;
  const Layout& layout_;
  Plan& plan_;
  // The roles that run an image's own entrypoint.
  Strings entrypoints_;
  // By their keys in the Secret. Those of the copies come first.
  std::vector<std::pair<std::string, SecretLookup>> grants_;
  Transfers transfers_;
};

}  // namespace

Transfers plan_transfers(const Job& job, const Settings& settings, const Layout& layout, std::vector<Mount>& mounts,
                         Plan& plan) {
  TransfersBuilder builder(job, settings, layout, plan);
  builder.add_copies(mounts);
  builder.add_results();
  return builder.finish();
}

std::optional<JobSpec> without_job_dir_mount(const JobSpec& spec) {
  // A --file may name the mount too.
  if (!spec.keeps_logs || !spec.code.files.empty()) return std::nullopt;

  for (const auto& mount : spec.mounts) {
    const auto path_in_mount = mount.is_automatic ? path_below(mount.path, spec.job_dir) : std::nullopt;
    const auto source = parse_uri(mount.source);
    if (!path_in_mount || !has_grants(source) || mentions_path(spec, mount.path)) continue;

    auto unmounted = spec;
    unmounted.job_dir = source.child(*path_in_mount).text();
    std::erase_if(unmounted.mounts, [&](const Mount& other) { return other.path == mount.path; });
    return unmounted;
  }
  return std::nullopt;
}

}  // namespace train::k8s
