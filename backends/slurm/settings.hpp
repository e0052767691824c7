#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "core/backend/setting.hpp"

namespace train::slurm {

inline const Setting kSsh{.name = "ssh",
                          .placeholder = "HOST",
                          .help = "The login node, as your ssh knows it (default: this machine)",
                          .trust = Setting::Trust::user_only,
                          .locates = true};
inline const Setting kSlurmDir{.name = "slurm-dir",
                               .placeholder = "DIR",
                               .help = "A folder that all nodes share, for code, logs and records (default: ~/.train)",
                               .trust = Setting::Trust::user_only,
                               .locates = true};
inline const Setting kPartition{
    .name = "partition", .placeholder = "NAME", .help = "The Slurm partition", .identifies = true};
inline const Setting kAccount{
    .name = "slurm-account", .placeholder = "NAME", .help = "The Slurm account to charge", .identifies = true};
inline const Setting kQos{
    .name = "qos", .placeholder = "NAME", .help = "Slurm's quality of service", .identifies = true};
inline const Setting kConstraint{.name = "constraint",
                                 .placeholder = "FEATURES",
                                 .help = "The features that Slurm's nodes must have",
                                 .identifies = true};
inline const Setting kContainerRuntime{
    .name = "container-runtime",
    .placeholder = "NAME",
    .help = "What runs an --image on Slurm: pyxis, apptainer or none (default: whichever is there)",
    .choices = {"pyxis", "apptainer", "none"},
    .identifies = true};
inline const Setting kSbatchOption{.name = "sbatch-option",
                                   .placeholder = "NAME[=VALUE]",
                                   .help = "Any other long option of sbatch, such as exclusive or mail-type=END",
                                   .trust = Setting::Trust::user_only,
                                   .repeats = true,
                                   .identifies = true};

enum class ContainerRuntime : std::uint8_t { none, pyxis, apptainer };

// Pairs of an option's long name, without the dashes, and its value, which is empty for a switch. The last one wins.
using SbatchOptions = std::vector<std::pair<std::string, std::string>>;

struct Settings {
  // Empty for this machine.
  std::string host;
  // Absolute, or relative to the home folder there.
  std::string folder;
  // Partition, account and the like, and then those of --sbatch-option.
  SbatchOptions options;
  std::optional<ContainerRuntime> runtime;
  std::optional<std::string> python;
};

// What only the cluster can tell. An offline dry run assumes these defaults.
struct Facts {
  std::string home = "~";
  // Where a job that sends no code runs, and what a relative job dir starts from.
  std::string start_folder = "~";
  ContainerRuntime runtime = ContainerRuntime::pyxis;
  // The site's name for each of the job's GPU types, or "" if its GPUs have no types.
  StringMap gpu_names;

  bool operator==(const Facts&) const = default;
};

Settings parse_settings(const SettingValues& values);

// `path` as it is if it is absolute, and otherwise below `folder`. "~" stands for `home`.
std::string resolve_path(const std::string& path, const std::string& folder, const std::string& home);

}  // namespace train::slurm
