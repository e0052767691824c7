#include "backends/local/launch.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <cstdint>

#include "backends/local/ports.hpp"
#include "backends/local/transfers/copy_in.hpp"
#include "core/base/error.hpp"
#include "core/launcher/launcher.hpp"
#include "core/os/environment.hpp"
#include "core/os/process.hpp"
#include "core/os/random.hpp"
#include "core/spec/replicas.hpp"

namespace train::local {
namespace {

constexpr Seconds kDefaultGracePeriod{30};

JobRecord new_record(const Job& job, const JobFolder& folder, Time now) {
  constexpr std::size_t kInstanceDigits = 16;
  JobStatus status{.name = job.spec.name,
                   .native_id = folder.path().filename().string(),
                   .instance = random_hex(kInstanceDigits),
                   .identity = job.identity,
                   .labels = job.spec.labels,
                   .create_time = now,
                   .link = folder.path().string()};
  const auto node = host_name();
  for (const auto& replica : replicas_of(job.spec)) status.replicas.push_back({.replica = replica, .node = node});
  return {.status = status, .ttl = job.spec.ttl};
}

Path start_directory(const Settings& settings) {
  const std::string directory = absolute_path(settings.work_dir.value_or("."));
  if (!is_folder(directory)) throw usage_error("there is no folder " + directory + " to run in");
  return directory;
}

std::optional<int> parse_start_port(const Settings& settings) {
  if (!settings.start_port) return std::nullopt;
  return static_cast<int>(parse_integer(*settings.start_port, 1, UINT16_MAX));
}

StringMap inherited_environment(const Settings& settings) {
  auto variables = whole_environment();
  // As in an activated virtual environment, the tools beside the chosen Python come first.
  const auto python = find_python(settings);
  if (python) variables["PATH"] = Path(*python).parent_path().string() + ":" + lookup(variables, "PATH");
  return variables;
}

// Runs the launcher, and tells it where this replica's files are.
Strings launcher_command(const Job& job, const JobFolder& folder, const Replica& replica, std::size_t rank) {
  Strings command{"/bin/sh", folder.launcher().string()};
  append(command, {"--rank", std::to_string(rank)});
  append(command, {"--work", folder.work(replica).string()});
  if (job.archive) append(command, {"--code", folder.code().string()});
  for (const auto& [name, location] : job.bundle.remote_files) {
    append(command, {"--from", folder.package(name).string(), "--fetch", name});
  }
  return command;
}

// Otherwise the job would be submitted, only for each replica to fail to start.
// https://man7.org/linux/man-pages/man2/execve.2.html, "Limits on size of arguments and environment"
void check_size(const Strings& command, const StringMap& variables) {
  constexpr std::size_t kMaxString = 128 * kKiB;
  constexpr std::size_t kOverhead = 1 + sizeof(char*);  // a string's final zero, and its pointer
  std::size_t total = command.front().size() + 1;       // the program's path counts once more
  for (const auto& word : command) total += word.size() + kOverhead;
  for (const auto& [name, value] : variables) {
    const auto size = name.size() + 1 + value.size();
    if (size >= kMaxString) {
      throw usage_error(fmt::format("the variable {} is longer than a process can be given (128 KiB)", name),
                        "put the value in a file, and pass that file's path");
    }
    total += size + kOverhead;
  }

  const auto limit = sysconf(_SC_ARG_MAX);
  if (limit < 0 || total <= static_cast<std::size_t>(limit)) return;
  throw usage_error(fmt::format("the job's arguments and environment variables take {}, and this machine allows a "
                                "process {} (ARG_MAX)",
                                format_size(total), format_size(static_cast<std::uint64_t>(limit))),
                    "put the long values in a file, and pass that file's path");
}

// `role` is the role's part of the plan.
std::shared_ptr<const RoleLaunch> role_launch(const Job& job, const Value& role, const Settings& settings,
                                              const Strings& addresses) {
  RoleLaunch launch{.arguments = addresses, .environment = inherited_environment(settings)};
  if (can_share_environment(job.spec, job.bundle)) {
    const auto code_digest = job.archive ? job.archive->digest : "";
    append(launch.arguments, sharing_options(job.bundle, code_digest, settings.environments_folder));
  }
  append(launch.arguments, role["launcher"].texts());
  launch.arguments.emplace_back("--");
  append(launch.arguments, role["command"].texts());

  for (const auto& [name, value] : role["env"].text_map()) launch.environment[name] = value;
  for (const auto& [name, value] : job.secret_values) launch.environment[name] = value;
  return std::make_shared<const RoleLaunch>(std::move(launch));
}

std::vector<ReplicaLaunch> replica_launches(const Job& job, const Plan& plan, const Settings& settings,
                                            const JobFolder& folder) {
  const auto addresses = address_options(job.spec, choose_addresses(job.spec, parse_start_port(settings)));
  const auto replicas = replicas_of(job.spec);

  std::map<RoleKind, std::shared_ptr<const RoleLaunch>> roles;
  std::vector<ReplicaLaunch> launches;
  for (std::size_t rank = 0; rank < replicas.size(); ++rank) {
    const auto& replica = replicas[rank];
    auto& role = roles[replica.role];
    if (!role) role = role_launch(job, plan.body["roles"][name_of(replica.role)], settings, addresses);

    launches.push_back({.launcher = launcher_command(job, folder, replica, rank),
                        .role = role,
                        .decides_success = decides_success(job.spec, replica.role)});
    check_size(launches.back().command(), role->environment);
  }
  return launches;
}

}  // namespace

std::optional<std::string> find_python(const Settings& settings) {
  if (!settings.python) return std::nullopt;
  const auto& name = *settings.python;

  const auto found = find_program(name);
  if (!found) throw usage_error("--python: cannot find the program " + name);
  return absolute_path(*found);
}

std::string launcher_of(const Job& job) {
  return launcher_script(job.spec, job.bundle,
                         {.moves_paths = true, .shares_environments = true, .creates_saved_folders = true});
}

SupervisedJob prepare_launch(const Job& job, const Plan& plan, const Settings& settings, const JobFolder& folder,
                             Time now) {
  const auto directory = start_directory(settings);
  auto record = new_record(job, folder, now);
  auto transfers = plan_transfers(job, plan, record.status, folder, directory);
  if (!transfers.copied_mounts.empty()) {
    record.status.state = State::preparing;
    record.status.reason = describe_copy(transfers.copied_mounts.front());
  }

  return {.record = std::move(record),
          .launches = replica_launches(job, plan, settings, folder),
          .directory = directory,
          .max_restarts = job.spec.max_restarts,
          .max_run_time = job.spec.max_run_time,
          .grace_period = job.spec.grace_period.value_or(kDefaultGracePeriod),
          .transfers = std::move(transfers)};
}

}  // namespace train::local
