#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "core/base/text.hpp"
#include "core/base/units.hpp"
#include "core/catalog/hardware.hpp"
#include "core/document/value.hpp"
#include "core/spec/search_spec.hpp"

namespace train {

constexpr int kMaxReplicas = 10'000;

// In rank order, which is therefore also the order of JobSpec::roles.
enum class RoleKind : std::uint8_t { chief, worker, ps, evaluator };
enum class Framework : std::uint8_t { none, tensorflow, pytorch, jax, xgboost };
// Whose success makes the job succeed.
enum class SuccessRule : std::uint8_t { chief, all };

struct Program {
  enum class Kind : std::uint8_t { entrypoint, module, script, command, shell };
  Kind kind = Kind::entrypoint;
  // One word, except for a command.
  Strings words;

  [[nodiscard]] bool is_entrypoint() const { return kind == Kind::entrypoint; }
  bool operator==(const Program&) const = default;
};

// A group of identical replicas.
struct Role {
  int replicas = 1;
  Size size;
  std::string boot_disk_type;
  int boot_disk_gb = 0;
  // These override the job's.
  std::string image;
  std::optional<Program> program;
  std::optional<Strings> args;
  StringMap env;
  // Applied before the job's own.
  Value overlay;
  // Settings that only one cloud provider's service knows, under its own names; see core/catalog/provider.hpp.
  Value provider_settings;
};

struct ShippedFile {
  std::string path;
  // The URI in the arguments that this file stands in for.
  std::string replaces;
};

// What is sent with the job, and what is installed before the program starts.
struct Code {
  std::string package_path;
  Strings packages;
  std::string source;
  // Whether the Python project in `source` is installed, with its dependencies.
  bool installs_source = false;
  // Where the program starts, as a path in `source`. Empty for its top.
  std::string start_folder;
  // Folders in `source` that are sent even if an ignore file lists them.
  Strings extra_folders;
  std::string requirements;
  // Single requirements, such as "numpy<2".
  Strings extra_requirements;
  std::string setup;
  // Whether a script that is neither Python nor for another interpreter runs under bash, rather than sh.
  bool runs_scripts_with_bash = false;
  std::vector<ShippedFile> files;
};

struct Mount {
  std::string source;
  std::string path;
  bool read_only = false;
  // Whether the data is copied to `path` before the program starts, rather than mounted there.
  bool is_copy = false;
  // The stored secret that holds the storage key.
  std::string secret;
  // Whether train added it, for a path that the job names. No job file holds such a mount.
  bool is_automatic = false;
};

// A temporary disk for each replica.
struct Scratch {
  std::int64_t bytes = 0;
  std::string path;
};

// Both parts are empty when the value comes from the caller's environment.
struct SecretSource {
  std::string secret;
  std::string key;

  [[nodiscard]] bool from_caller() const { return secret.empty(); }
};

// What to run, for any backend. Tiers and legacy machine names are already resolved.
struct JobSpec {
  std::string name;
  Framework framework = Framework::none;
  std::string image;
  // The image is one of the provider's own, into which its service installs the packages.
  bool image_installs_packages = false;
  std::string runtime_version;
  std::string python_version;
  Program program;
  Strings args;
  std::string job_dir;
  // Unset: only a module is given --job-dir.
  std::optional<bool> pass_job_dir;
  // Sets the catalog's `output_variables` to folders under the job dir.
  bool sets_output_variables = false;
  // TF_CONFIG calls the chief "master".
  bool tf_master = false;
  // Zero if it is not given.
  int nproc_per_node = 0;
  // The replica's devices decide the number. `nproc_per_node` is then 1.
  bool nproc_is_auto = false;

  Code code;
  // Where code is uploaded when it cannot be sent with the job.
  std::string staging;
  std::map<RoleKind, Role> roles;
  std::optional<Tpu> tpu;

  StringMap env;
  std::map<std::string, SecretSource> secrets;
  StringMap labels;

  std::vector<Mount> mounts;
  // Replacements for the start of a URI or path (--map).
  StringMap path_map;
  std::string storage_secret;
  std::vector<Scratch> scratch;
  // Folders of each replica that are copied to the job dir, from time to time and at the end.
  Strings save_dirs;
  // Whether every replica's whole log is kept in the job dir.
  bool keeps_logs = false;
  // Folders of each replica, besides the job dir, in which the program writes event files.
  Strings metrics_dirs;
  std::optional<SearchSpec> search;

  bool spot = false;
  int max_restarts = 0;
  std::optional<Seconds> max_run_time;
  std::optional<Seconds> grace_period;
  // How long the job is kept after it has ended.
  std::optional<Seconds> ttl;
  std::optional<SuccessRule> success;
  std::string queue;
  // A patch for the manifest that the backend renders.
  Value overlay;

  std::string region;
  // Settings that only one cloud provider's services know; see core/catalog/provider.hpp.
  Value provider_settings;
};

// In each list, a name's position is its enum's value.
const Strings& role_names();
const Strings& program_kind_names();

const std::string& name_of(RoleKind role);
const std::string& name_of(Framework framework);
const std::string& name_of(Program::Kind kind);
const std::string& name_of(SuccessRule rule);
RoleKind parse_role(std::string_view name);
Framework parse_framework(std::string_view name);
SuccessRule parse_success_rule(std::string_view name);
// "mount" or "copy". True for the second.
bool parse_mount_mode_is_copy(std::string_view name);
// "SECRET/KEY", or "" for the caller's environment.
SecretSource parse_secret_source(std::string_view text);

// What a role runs, with its overrides applied.
const std::string& image_of(const JobSpec& spec, RoleKind role);
const Program& program_of(const JobSpec& spec, RoleKind role);
const Strings& args_of(const JobSpec& spec, RoleKind role);

// Whether the job or one of its roles has one.
bool has_overlay(const JobSpec& spec);
bool uses_gpus(const JobSpec& spec);
// Whether any role runs something other than its image's entrypoint.
bool has_program(const JobSpec& spec);
// The rule that the job asks for, or else its framework's default.
SuccessRule success_rule(const JobSpec& spec);
// Whether the job's success waits for the replicas of `role`.
bool decides_success(const JobSpec& spec, RoleKind role);

}  // namespace train
