#include "backends/local/containers/job_containers.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <utility>

#include "backends/local/state/submission.hpp"
#include "core/base/error.hpp"
#include "core/os/environment.hpp"
#include "core/spec/replicas.hpp"

namespace train::local {

JobContainers::JobContainers(const Job& job, const Settings& settings, JobFolder folder, Reporter& reporter)
    : job_(job),
      folder_(std::move(folder)),
      engine_(find_engine(settings.container_engine)),
      work_dir_(settings.work_dir ? absolute_path(*settings.work_dir) : ""),
      shared_binds_(shared_binds(job.spec, folder_, settings.work_dir)) {
  for (const auto& [name, value] : job.secret_values) {
    if (affects_engine(name))
      throw usage_error(fmt::format("--secret {} would also change what the container engine does", name),
                        "give the variable another name");
  }
  for (const auto& [kind, role] : job.spec.roles) {
    const auto& image = image_of(job.spec, kind);
    if (!image_folders_.contains(image)) image_folders_[image] = prepare_image(engine_, image, reporter);
  }

  Strings needed;
  for (const auto& bind : shared_binds_) needed.push_back(bind.source);
  if (const auto job_dir = path_outside(shared_binds_, job.spec.job_dir)) needed.push_back(*job_dir);
  for (const auto& path : needed) {
    const bool comes_with_job = path_below(folder_.path(), path).has_value();
    if (!comes_with_job && !path_exists(path)) make_folders(path);
  }
}

Container JobContainers::container_of(const Replica& replica, const std::string& instance, StringMap variables) const {
  const bool runs_as_root = engine_.is_rootless || geteuid() == 0;
  if (!runs_as_root) {
    // The image has neither a name nor a home for this user.
    variables.emplace("HOME", folder_.work(replica));
    variables.emplace("USER", environment_or("USER", "user"));
  }
  return {.instance = instance,
          .replica = replica.name(),
          .image = image_of(job_.spec, replica.role),
          .user = runs_as_root ? "0:0" : fmt::format("{}:{}", geteuid(), getegid()),
          .binds = binds_of(replica),
          .variables = std::move(variables),
          .start_folder = work_dir_,
          .has_gpus = job_.spec.roles.at(replica.role).size.accelerator.count > 0};
}

std::string JobContainers::saved_folder(const Replica& replica, const std::string& save_dir) const {
  return path_outside(binds_of(replica), path_inside(replica, save_dir)).value_or("");
}

Strings JobContainers::own_folders() const {
  Strings folders;
  for (const auto& replica : replicas_of(job_.spec)) {
    Strings paths{folder_.work(replica)};
    for (const auto& bind : binds_of(replica)) paths.push_back(bind.source);
    for (const auto& path : paths) {
      if (const auto inside = path_below(folder_.path(), path)) folders.push_back(*inside);
    }
  }
  return folders;
}

std::string JobContainers::path_inside(const Replica& replica, const std::string& save_dir) const {
  Path start = work_dir_.empty() ? image_folders_.at(image_of(job_.spec, replica.role)) : work_dir_;
  if (runs_in_copy(job_)) start = folder_.work(replica) / "code";
  return normal_path(start / job_.spec.code.start_folder / save_dir);
}

// The supervisor saves a folder from outside, so one that would be only in the container gets a place there.
Binds JobContainers::binds_of(const Replica& replica) const {
  auto binds = shared_binds_;
  for (const auto& save_dir : job_.spec.save_dirs) {
    const Path path = path_inside(replica, save_dir);
    if (!path_outside(binds, path))
      binds.push_back({.source = folder_.work(replica) / "saved" / path.relative_path(), .path = path});
  }
  return binds;
}

void warn_of_unmounted_paths(const Job& job, const Settings& settings, Notices& notices) {
  const auto binds = shared_binds(job.spec, folder_of_job(settings.jobs_folder, job.spec.name), settings.work_dir);
  for (const auto& [kind, role] : job.spec.roles) {
    for (const auto& word : args_of(job.spec, kind)) {
      const auto path = split(word, "=").back();
      // Any other path may well be the image's.
      const bool is_users = path_below(home_folder(), path) || path_below(absolute_path("."), path);
      if (!is_users || !path_exists(path) || path_outside(binds, path)) continue;
      notices.warn(fmt::format("the container does not see {0}; add --mount source={0},path={0}", path));
    }
  }
}

}  // namespace train::local
