#include "backends/local/launch.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <cstdint>

#include "backends/local/ports.hpp"
#include "backends/local/state/submission.hpp"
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

std::string saved_folder_of_process(const Job& job, const Path& work, const Path& directory,
                                    const std::string& save_dir) {
  return normal_path((runs_in_copy(job) ? work / "code" : directory) / job.spec.code.start_folder / save_dir);
}

// The shell's arguments: they run the launcher, and tell it where this replica's files are.
Strings launcher_arguments(const Job& job, const JobFolder& folder, const Replica& replica, std::size_t rank) {
  Strings command{folder.launcher().string()};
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

class LaunchPlanner {
 public:
  LaunchPlanner(const Job& job, const Plan& plan, const Settings& settings, const JobFolder& folder)
      : job_(job),
        roles_(plan.body["roles"]),
        settings_(settings),
        folder_(folder),
        addresses_(choose_addresses(job.spec, parse_start_port(settings))) {}

  ReplicaLaunch as_process(const Replica& replica, std::size_t rank) {
    auto& role = shared_roles_[replica.role];
    if (!role) {
      auto variables = own_variables(replica.role);
      variables.merge(inherited_environment(settings_));
      role = std::make_shared<const RoleLaunch>(
          RoleLaunch{.arguments = launchers_last_arguments(replica.role), .environment = std::move(variables)});
    }
    Strings command{kShell};
    append(command, launcher_arguments(job_, folder_, replica, rank));
    return {.launcher = std::move(command), .role = role};
  }

  [[nodiscard]] ReplicaLaunch in_container(const Replica& replica, std::size_t rank, const JobContainers& containers,
                                           const std::string& instance) const {
    auto container = containers.container_of(replica, instance, own_variables(replica.role));
    RoleLaunch launch{.environment = whole_environment()};
    if (program_of(job_.spec, replica.role).is_entrypoint()) {
      container.variables.merge(
          replica_variables(job_.spec, addresses_, replica.role, std::to_string(replica.index), std::to_string(rank)));
      launch.arguments = roles_[name_of(replica.role)]["args"].texts();
    } else {
      container.entrypoint = kShell;
      launch.arguments = launcher_arguments(job_, folder_, replica, rank);
      append(launch.arguments, launchers_last_arguments(replica.role));
    }
    for (const auto& [name, value] : container.variables) {
      if (!affects_engine(name)) launch.environment[name] = value;
    }
    return {.launcher = run_command(containers.engine(), container),
            .role = std::make_shared<const RoleLaunch>(std::move(launch))};
  }

 private:
  static constexpr const char* kShell = "/bin/sh";

  [[nodiscard]] StringMap own_variables(RoleKind kind) const {
    auto variables = roles_[name_of(kind)]["env"].text_map();
    for (const auto& [name, value] : job_.secret_values) variables[name] = value;
    return variables;
  }

  [[nodiscard]] Strings launchers_last_arguments(RoleKind kind) const {
    const auto& role = roles_[name_of(kind)];
    auto words = address_options(job_.spec, addresses_);
    if (!settings_.uses_containers && can_share_environment(job_.spec, job_.bundle)) {
      const auto code_digest = job_.archive ? job_.archive->digest : "";
      append(words, sharing_options(job_.bundle, code_digest, settings_.environments_folder));
    }
    append(words, role["launcher"].texts());
    words.emplace_back("--");
    append(words, role["command"].texts());
    return words;
  }

  const Job& job_;
  const Value& roles_;
  const Settings& settings_;
  const JobFolder& folder_;
  Addresses addresses_;
  std::map<RoleKind, std::shared_ptr<const RoleLaunch>> shared_roles_;
};

}  // namespace

std::optional<std::string> find_python(const Settings& settings) {
  if (!settings.python || settings.uses_containers) return std::nullopt;
  const auto& name = *settings.python;

  const auto found = find_program(name);
  if (!found) throw usage_error("--python: cannot find the program " + name);
  return absolute_path(*found);
}

std::string launcher_of(const Job& job, const Settings& settings) {
  if (!settings.uses_containers) {
    return launcher_script(job.spec, job.bundle,
                           {.moves_paths = true, .shares_environments = true, .creates_saved_folders = true});
  }
  // It is the container's first process, but restarts and the time limit are the supervisor's work.
  auto spec = job.spec;
  spec.max_restarts = 0;
  spec.spot = false;
  spec.max_run_time.reset();
  return launcher_script(spec, job.bundle, {.supervises = true, .creates_saved_folders = true});
}

SupervisedJob prepare_launch(const Job& job, const Plan& plan, const Settings& settings, const JobFolder& folder,
                             const JobContainers* containers, Time now) {
  const auto directory = start_directory(settings);
  auto record = new_record(job, folder, now);
  if (containers) record.container_engine = containers->engine().program;

  const auto find_saved_folder = [&](const Replica& replica, const std::string& save_dir) {
    return containers ? containers->saved_folder(replica, save_dir)
                      : saved_folder_of_process(job, folder.work(replica), directory, save_dir);
  };
  auto transfers = plan_transfers(job, plan, record.status, folder, find_saved_folder);
  if (!transfers.copied_mounts.empty()) {
    record.status.state = State::preparing;
    record.status.reason = describe_copy(transfers.copied_mounts.front());
  }

  LaunchPlanner planner(job, plan, settings, folder);
  std::vector<ReplicaLaunch> launches;
  for (const auto& replica : replicas_of(job.spec)) {
    const auto rank = launches.size();
    auto launch = containers ? planner.in_container(replica, rank, *containers, record.status.instance)
                             : planner.as_process(replica, rank);
    launch.decides_success = decides_success(job.spec, replica.role);
    check_size(launch.command(), launch.role->environment);
    launches.push_back(std::move(launch));
  }

  return {.record = std::move(record),
          .launches = std::move(launches),
          .directory = directory,
          .max_restarts = job.spec.max_restarts,
          .max_run_time = job.spec.max_run_time,
          .grace_period = job.spec.grace_period.value_or(kDefaultGracePeriod),
          .transfers = std::move(transfers)};
}

}  // namespace train::local
