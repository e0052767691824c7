#include "core/submit/moved_spec.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "core/os/paths.hpp"
#include "core/storage/path_prefix.hpp"
#include "core/storage/uri_traits.hpp"

namespace train {
namespace {

// How much use a location of the old place's is in the new one.
enum class Usability : std::uint8_t {
  same_data,
  // The new place may have something of that name, as another cluster may have a volume.
  other_data,
  none,
};

Usability usability_of(const std::string& location, const Move& move) {
  const auto uri = try_parse_uri(location);
  if (!uri || is_read_by_frameworks(*uri)) return Usability::same_data;

  if (uri->kind == Uri::Kind::local) {
    const bool is_path_in_replica = !move.from.data.sees_this_machine();
    return is_path_in_replica ? Usability::same_data : Usability::none;
  }
  if (!move.to.data.can_mount(uri->kind)) return Usability::none;
  return is_relative_to_cluster(*uri) ? Usability::other_data : Usability::same_data;
}

void fit_path_map(JobSpec& recorded, const JobSpec& defaults, const Move& move, Notices& notices) {
  std::erase_if(recorded.path_map, [&](const auto& rule) {
    const auto& [from, to] = rule;
    // A target's map says where the data is in that place.
    if (defaults.path_map.contains(from)) return true;
    if (from == to || usability_of(apply_map(defaults.path_map, to), move) != Usability::none) return false;
    notices.ignored(fmt::format("backend {} cannot reach {}, so --map {}={} is left out", move.to.name, to, from, to));
    return true;
  });
}

void fit_mounts(JobSpec& recorded, const JobSpec& defaults, const Move& move) {
  std::erase_if(recorded.mounts, [&](const Mount& mount) {
    const bool target_has_path = std::ranges::count(defaults.mounts, mount.path, &Mount::path) > 0;
    const auto source = try_parse_uri(mount.source);
    const bool can_be_had = source && (mount.is_copy || move.to.data.can_mount(source->kind));
    return target_has_path && (!can_be_had || usability_of(mount.source, move) != Usability::same_data);
  });
}

void fit_job_dir(JobSpec& recorded, const JobSpec& defaults, const Move& move, Notices& notices) {
  if (recorded.job_dir.empty()) return;
  auto path_map = recorded.path_map;
  path_map.insert(defaults.path_map.begin(), defaults.path_map.end());
  const auto job_dir = apply_map(path_map, recorded.job_dir);
  const auto usability = usability_of(job_dir, move);
  if (usability == Usability::same_data || job_dir != apply_map(recorded.path_map, recorded.job_dir)) return;

  if (!defaults.job_dir.empty()) {
    notices.note(fmt::format("the job dir is the target's, not {}", recorded.job_dir));
    recorded.job_dir.clear();
  } else if (usability == Usability::none) {
    const auto problem = fmt::format("backend {} cannot reach the job dir {}", move.to.name, recorded.job_dir);
    if (!recorded.save_dirs.empty()) throw usage_error(problem + ", which --save-dir needs", "--job-dir gives another");
    notices.ignored(problem + ", so it is left out; --job-dir gives another");
    recorded.job_dir.clear();
    recorded.keeps_logs = false;
  }
}

// A mount of this machine's files cannot have worked in another place, so a record that has one has been edited.
void refuse_local_mounts(const JobSpec& recorded, const Move& move) {
  if (move.from.data.sees_this_machine()) return;
  for (const auto& mount : recorded.mounts) {
    const auto source = try_parse_uri(apply_map(recorded.path_map, mount.source));
    if (!source || source->kind != Uri::Kind::local) continue;
    throw usage_error(
        fmt::format("the record of a job on backend {} cannot mount this machine's {}", move.from.name, source->path));
  }
}

}  // namespace

void resolve_relative_locations(JobSpec& spec, const std::string& folder) {
  if (folder.empty() || folder == absolute_path(".")) return;
  const auto resolve = [&](std::string& location) {
    const bool is_relative = !location.empty() && !location.starts_with('/') && !is_remote(location);
    if (is_relative) location = normal_path(Path(folder) / location) + (location.ends_with('/') ? "/" : "");
  };

  if (!find_map_rule(spec.path_map, spec.job_dir)) resolve(spec.job_dir);
  for (auto& mount : spec.mounts) resolve(mount.source);
  for (auto& [from, to] : spec.path_map) resolve(to);
}

void fit_to_other_place(JobSpec& recorded, const JobSpec& defaults, const Move& move, Notices& notices) {
  refuse_local_mounts(recorded, move);
  fit_path_map(recorded, defaults, move, notices);
  fit_mounts(recorded, defaults, move);
  fit_job_dir(recorded, defaults, move, notices);

  // These say how to use a place, not what the job is.
  if (!defaults.staging.empty()) recorded.staging.clear();
  if (!defaults.storage_secret.empty()) recorded.storage_secret.clear();
  if (!defaults.queue.empty()) recorded.queue.clear();
  if (!defaults.region.empty() || !move.is_same_kind_of_service) recorded.region.clear();

  if (!has_overlay(recorded) || move.is_same_kind_of_service) return;
  notices.ignored(fmt::format("the job's --overlay was written for backend {}, so it is left out", move.from.name));
  recorded.overlay = {};
  for (auto& [kind, role] : recorded.roles) role.overlay = {};
}

}  // namespace train
