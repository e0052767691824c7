#include "core/submit/job_dir.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "core/base/error.hpp"
#include "core/launcher/results.hpp"
#include "core/os/paths.hpp"
#include "core/storage/path_map.hpp"

namespace train {
namespace {

// Null if no mount holds `path`.
const Mount* innermost_mount(const std::vector<Mount>& mounts, const std::string& path) {
  const Mount* innermost = nullptr;
  for (const auto& mount : mounts) {
    const auto folder = normal_path(mount.path);
    if (!path_below(folder, path)) continue;
    if (!innermost || path_below(normal_path(innermost->path), folder)) innermost = &mount;
  }
  return innermost;
}

std::string path_in_mount(const Mount& mount, const std::string& path) {
  return path_below(normal_path(mount.path), path).value_or("");
}

void warn_if_read_only(const JobSpec& spec, Notices& notices) {
  const auto* mount = innermost_mount(spec.mounts, spec.job_dir);
  if (!mount || !mount->read_only) return;
  notices.warn(fmt::format("the job dir {} is in the read-only mount of {}, so the job cannot save there", spec.job_dir,
                           mount->source));
}

void warn_if_unknown_store(const Job& job, Notices& notices) {
  const auto& job_dir = job.spec.job_dir;
  // train cannot open HDFS, but the frameworks can.
  if (try_parse_uri(job_dir) || job_dir.starts_with("hdfs://")) return;
  notices.warn(fmt::format("the job dir {} is in no store that train knows", job.origin.spec.job_dir));
}

void warn_if_lost_with_replica(const Job& job, const BackendInfo& backend, Notices& notices) {
  const auto holds_job_dir = [&](const std::string& folder) { return job.spec.job_dir.starts_with(folder); };
  const bool is_persistent = job.results || std::ranges::any_of(backend.builtin_mounts, holds_job_dir);
  const bool overlay_may_mount_it = has_overlay(job.spec);
  // The backend refuses such a job.
  const bool saves_folders = !job.spec.save_dirs.empty();
  if (is_persistent || overlay_may_mount_it || saves_folders) return;
  notices.warn(fmt::format(
      "the job dir {} is on each replica's own disk, and is deleted with it; use a bucket, a share or a --mount",
      job.origin.spec.job_dir));
}

// The job's code is copied, so it is not plain which folder a relative path starts from.
void note_relative_job_dir(const Job& job, Notices& notices) {
  const auto& given = job.origin.spec.job_dir;
  const bool is_relative = !given.empty() && !given.starts_with('/') && !is_remote(given);
  if (is_relative && job.archive) notices.note("the job dir is " + job.spec.job_dir);
}

void check_saved_names(const Strings& save_dirs) {
  StringMap folder_by_name;
  for (const auto& folder : save_dirs) {
    const auto name = saved_folder_name(folder);
    if (cut(name, "/").first == ".train") {
      throw usage_error(fmt::format("cannot save {}: .train in the job dir is train's own", folder),
                        "use a folder of another name");
    }
    const auto [earlier, is_new] = folder_by_name.emplace(name, folder);
    if (is_new) continue;
    throw usage_error(
        fmt::format("--save-dir {} and {} would be saved to the same folder of the job dir", earlier->second, folder),
        "save only one of them, or rename one");
  }
}

void check_save_dirs(const JobSpec& spec) {
  if (spec.save_dirs.empty()) return;
  if (spec.job_dir.empty()) {
    throw usage_error("--save-dir needs a job dir to save to", "add --job-dir, as in --job-dir s3://BUCKET/FOLDER");
  }
  check_saved_names(spec.save_dirs);

  for (const auto& folder : spec.save_dirs) {
    if (!folder.starts_with('/') || !path_below(normal_path(folder), spec.job_dir)) continue;
    throw usage_error(
        fmt::format("--save-dir {} holds the job dir {}, so it would be copied into itself", folder, spec.job_dir),
        "what the program writes to the job dir needs no --save-dir");
  }
}

// TensorFlow opens such a URI by itself, but Python's open() would take it for a relative path.
void note_unmounted_job_dir(const Job& job, const BackendInfo& backend, Notices& notices) {
  const auto& spec = job.spec;
  const bool can_save = supports(backend.capabilities, Feature::save_dirs);
  const bool is_in_store = job.results && is_remote(spec.job_dir);
  if (!can_save || !is_in_store || !spec.save_dirs.empty() || spec.framework == Framework::tensorflow) return;
  notices.note(
      fmt::format("the job dir {} is not mounted, so open() cannot write there; --save-dir DIR copies a folder to it",
                  job.results->text()));
}

}  // namespace

std::optional<Uri> location_in_store(const JobSpec& given, const std::string& location) {
  const auto as_uri = bucket_path_as_uri(location);
  const bool names_bucket = as_uri && !find_map_rule(given.path_map, location) && !is_in_own_volume(given, location);
  auto uri = try_parse_uri(apply_map(given.path_map, names_bucket ? *as_uri : location));
  if (!uri || uri->kind != Uri::Kind::local) return uri;

  // A path in the replica is in a store only through a mount, and mounts have absolute paths.
  if (!location.starts_with('/')) return std::nullopt;
  const auto path = normal_path(uri->path);
  const auto* mount = innermost_mount(given.mounts, path);
  if (!mount || mount->is_copy || !is_remote(mount->source)) return std::nullopt;
  const auto mount_root = location_in_store(given, mount->source);
  if (!mount_root) return std::nullopt;
  return mount_root->child(path_in_mount(*mount, path));
}

std::optional<Uri> folder_behind_job_dir(const JobSpec& mapped, const BackendInfo& backend) {
  const bool really_mounts_folders = backend.data.sees_this_machine() && !backend.data.fixed_path;
  if (!really_mounts_folders) return std::nullopt;

  const auto* mount = innermost_mount(mapped.mounts, mapped.job_dir);
  if (!mount || mount->is_copy) return std::nullopt;
  return Uri{.path = join_path(absolute_path(parse_uri(mount->source).path), path_in_mount(*mount, mapped.job_dir))};
}

void check_job_dir(const Job& job, const BackendInfo& backend, Notices& notices) {
  check_save_dirs(job.spec);
  warn_if_read_only(job.spec, notices);
  note_unmounted_job_dir(job, backend, notices);

  const bool runs_on_this_machine = backend.data.sees_this_machine();
  if (runs_on_this_machine) note_relative_job_dir(job, notices);
  if (runs_on_this_machine || job.spec.job_dir.empty()) return;
  if (is_remote(job.spec.job_dir)) {
    warn_if_unknown_store(job, notices);
  } else if (!backend.data.has_own_folders) {
    warn_if_lost_with_replica(job, backend, notices);
  }
}

}  // namespace train
