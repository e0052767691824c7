#pragma once

#include <optional>
#include <string>

#include "backends/common/python_setting.hpp"
#include "core/backend/setting.hpp"
#include "core/os/paths.hpp"

namespace train::local {

inline const Setting kStartPort{
    .name = "start-port",
    .placeholder = "PORT",
    .help = "Give the replicas consecutive ports, starting at this one (default: any free ports)"};
inline const Setting kWorkDir{.name = "work-dir",
                              .placeholder = "DIR",
                              .help = "Where a job that sends no code runs (default: the current folder)",
                              .identifies = true,
                              .local_path = Setting::LocalPath::yes};

inline const Setting kContainer{.name = "container",
                                .help = "Run each replica in its --image, with Docker or Podman",
                                .shape = Setting::Shape::toggle,
                                .identifies = true};
inline const Setting kContainerEngine{.name = "container-engine",
                                      .placeholder = "NAME",
                                      .help = "Which of the two runs --container (default: the first that works)",
                                      .choices = {"docker", "podman"}};

struct Settings {
  bool uses_containers = false;
  // Empty for either.
  std::string container_engine;
  // A name to look up in PATH, or a path. Nothing for the job's default.
  std::optional<std::string> python;
  // Checked when a job is created, so that a bad value in a target cannot block `status` or `cancel`.
  std::optional<std::string> start_port;
  // Nothing for the current folder.
  std::optional<Path> work_dir;
  // Holds one JobFolder for each job.
  Path jobs_folder;
  Path searches_folder;
  // Holds the Python environments that jobs share.
  Path environments_folder;
};

// What only a search of this machine can tell.
struct Facts {
  // The full path of --python. Nothing without that flag, and in an offline dry run.
  std::optional<std::string> python_path;

  bool operator==(const Facts&) const = default;
};

Settings parse_settings(const SettingValues& values);

}  // namespace train::local
