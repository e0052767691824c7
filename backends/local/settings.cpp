#include "backends/local/settings.hpp"

#include "core/os/environment.hpp"

namespace train::local {

Settings parse_settings(const SettingValues& values) {
  const Path state_home = xdg_folder("XDG_STATE_HOME", ".local/state");
  Settings settings{.uses_containers = values.is_on(kContainer),
                    .container_engine = values.get(kContainerEngine),
                    .jobs_folder = state_home / "train" / "jobs",
                    .searches_folder = state_home / "train" / "searches",
                    .environments_folder = state_home / "train" / "environments"};
  if (values.has(kPython)) settings.python = values.get(kPython);
  if (values.has(kStartPort)) settings.start_port = values.get(kStartPort);
  if (values.has(kWorkDir)) settings.work_dir = values.get(kWorkDir);
  return settings;
}

}  // namespace train::local
