#include "backends/local/service.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/file.h>
#include <sys/stat.h>

#include <algorithm>
#include <cstdio>

#include "backends/common/log_filter.hpp"
#include "backends/common/polling_watch.hpp"
#include "backends/common/untyped_backend.hpp"
#include "backends/local/job_folder.hpp"
#include "backends/local/ports.hpp"
#include "backends/local/supervisor.hpp"
#include "core/base/digest.hpp"
#include "core/os/environment.hpp"
#include "core/os/paths.hpp"
#include "core/os/process.hpp"
#include "core/os/random.hpp"
#include "core/os/real_clock.hpp"
#include "core/os/signals.hpp"
#include "core/storage/copy_file.hpp"

namespace train::local {
namespace {

constexpr Seconds kDefaultGracePeriod{30};

// Hidden from `list` by its dot.
std::string scratch_folder(std::string_view purpose) {
  return fmt::format("{}/.{}-{}", JobFolder::all_jobs(), purpose, random_hex(8));
}

void download(Context& context, const std::string& location, const std::string& path) {
  const auto uri = try_parse_uri(location);
  if (!uri) {
    const auto file = File::open_with(path, O_WRONLY | O_CREAT);
    const auto response =
        context.http.send({.url = location, .on_body = [&](std::string_view bytes) { file.write(bytes); }});
    if (!response.ok()) throw reply_error(response, "cannot download " + location);
    return;
  }
  auto& store = context.stores.open(*uri);
  const auto entry = store.stat(uri->path);
  if (!entry) throw Error(ErrorKind::rejected, "there is no file " + uri->text());
  copy_file(source_in(store, *uri, *entry), context.stores.open({}), path);
}

class LocalService : public UntypedService {
 public:
  LocalService(SettingValues settings, Context& context) : settings_(std::move(settings)), context_(context) {}

  // Replicas run in other folders, so the Python is named by its full path.
  void discover(const Job&, SettingValues& settings, Notices&) override {
    if (!settings.has(kPython)) return;
    const auto found = find_program(settings.get(kPython));
    if (!found) throw usage_error("--python: cannot find the program " + settings.get(kPython));
    settings.put(kPython, absolute_path(*found));
    settings_ = settings;
  }

  std::optional<JobStatus> create(const Job& job, const Plan& plan) override {
    const auto folder = JobFolder::of(job.spec.name);
    const auto supervision = supervision_of(job, plan, folder);
    const JobFolder draft(scratch_folder("new"));
    make_folders(draft.path());
    try {
      if (chmod(draft.path().c_str(), 0700) != 0 || mkfifo(draft.control().c_str(), 0600) != 0) {
        throw errno_error("cannot prepare " + draft.path());
      }
      write_file_atomically(draft.launcher(), launcher_script(job.spec, job.bundle, {}));
      write_file_atomically(draft.log(), "");
      if (job.archive) copy_file(source_of(*job.archive->file, "the code"), context_.stores.open({}), draft.code());
      for (const auto& [name, location] : job.bundle.remote_files) download(context_, location, draft.package(name));
      draft.write(supervision.record);
      if (start_supervisor(draft, folder, supervision)) return supervision.record.status;
    } catch (const Error&) {
      remove_tree(draft.path());
      throw;
    }
    remove_tree(draft.path());
    return std::nullopt;
  }

  std::optional<JobStatus> status(const std::string& name) override {
    auto found = read(JobFolder::of(name));
    return found && found->name == name ? found : std::nullopt;
  }

  std::vector<JobStatus> list() override {
    std::vector<JobStatus> jobs;
    for (const auto& name : list_folder(JobFolder::all_jobs())) {
      if (name.starts_with('.')) continue;
      const JobFolder folder(join_path(JobFolder::all_jobs(), name));
      try {
        if (auto job = read(folder)) jobs.push_back(std::move(*job));
      } catch (const Error& error) {  // one damaged record must not hide the others
        jobs.push_back({.name = name, .native_id = name, .state = State::failed, .reason = error.what()});
      }
    }
    return jobs;
  }

  std::unique_ptr<LogReader> open_logs(const JobStatus& job, const LogQuery& query) override {
    return filter_logs(JobFolder::of(job.name).open_log(), query);
  }

  std::unique_ptr<JobWatch> watch(const JobStatus& job, const LogQuery& query, LogSink* sink) override {
    return watch_by_polling(*this, job, query, sink, real_clock(), Milliseconds(50));
  }

  void cancel(const JobStatus& job, const std::string& failure) override {
    const auto folder = JobFolder::of(job.name);
    request_stop(folder, failure);
    // So that a `status` right after this does not say RUNNING.
    for (const Deadline timeout(real_clock(), Seconds(1)); !timeout.passed(); real_clock().sleep(Milliseconds(5))) {
      const auto record = folder.read();
      if (!record || record->status.state >= State::succeeded) return;
    }
  }

  void remove(const JobStatus& job) override {
    const auto folder = JobFolder::of(job.name);
    const auto still_there = [&] {
      const auto record = folder.read();
      return record && record->status.instance == job.instance;
    };
    if (still_there()) request_stop(folder, "");
    while (folder.is_supervised() && still_there()) real_clock().sleep(Milliseconds(10));
    const auto trash = scratch_folder("old");
    {
      // Keeps two removers from taking away the job that one of them has just put in its place.
      const auto guard = File::open_with(JobFolder::all_jobs(), O_RDONLY);
      flock(guard.descriptor(), LOCK_EX);
      if (!still_there()) return;
      if (std::rename(folder.path().c_str(), trash.c_str()) != 0) throw errno_error("cannot remove " + folder.path());
    }
    remove_tree(trash);
  }

  std::vector<CheckResult> doctor(const JobSpec& spec) override {
    using enum CheckResult::Result;
    make_folders(JobFolder::all_jobs());
    std::vector<CheckResult> findings{{ok, "state", JobFolder::all_jobs()}};
    for (const auto& name : {settings_.get(kPython, default_python(spec)), std::string("tar"), std::string("gzip")}) {
      const auto path = find_program(name);
      findings.push_back(path ? CheckResult{ok, base_name(name), *path}
                              : CheckResult{failure, base_name(name), name + " is not found",
                                            "install it, or correct PATH or --python"});
    }
    return findings;
  }

 private:
  // Nothing runs after a job's end, so its time to live is enforced by whoever looks next.
  std::optional<JobStatus> read(const JobFolder& folder) {
    auto record = folder.read();
    if (!record) return std::nullopt;
    constexpr Seconds kTimeForWaiters{1};
    const auto& [job, ttl] = *record;
    if (!ttl || !job.end_time || real_clock().now() < *job.end_time + std::max(*ttl, kTimeForWaiters)) return job;
    remove(job);
    return std::nullopt;
  }

  [[nodiscard]] Supervision supervision_of(const Job& job, const Plan& plan, const JobFolder& folder) const {
    const auto& spec = job.spec;
    Supervision supervision{.record = {{.name = spec.name,
                                        .native_id = base_name(folder.path()),
                                        .instance = random_hex(16),
                                        .identity = job.identity,
                                        .labels = spec.labels,
                                        .create_time = real_clock().now(),
                                        .link = folder.path()},
                                       spec.ttl},
                            .directory = absolute_path(settings_.get(kWorkDir, ".")),
                            .max_restarts = spec.max_restarts,
                            .max_run_time = spec.max_run_time,
                            .grace_period = spec.grace_period.value_or(kDefaultGracePeriod)};
    if (!is_folder(supervision.directory))
      throw usage_error("there is no folder " + supervision.directory + " to run in");
    const auto first_port = settings_.has(kStartPort) ? parse_integer(settings_.get(kStartPort), 1, UINT16_MAX) : 0;
    const auto addresses = address_options(spec, choose_addresses(spec, static_cast<int>(first_port)));
    auto inherited = whole_environment();
    if (settings_.has(kPython)) inherited["PATH"] = parent_path(settings_.get(kPython)) + ":" + inherited["PATH"];

    for (const auto& replica : replicas_of(spec)) {
      const auto& role = plan.body["roles"][name_of(replica.role)];
      Launch launch{{"/bin/sh", folder.launcher(), "--rank", std::to_string(supervision.launches.size()), "--work",
                     folder.work(replica)},
                    role["env"].text_map(),
                    decides_success(spec, replica.role)};
      launch.environment.insert(inherited.begin(), inherited.end());
      if (job.archive) append(launch.command, {"--code", folder.code()});
      for (const auto& [name, location] : job.bundle.remote_files)
        append(launch.command, {"--from", folder.package(name), "--fetch", name});
      for (const auto& words : {addresses, role["launcher"].texts(), {"--"}, role["command"].texts()})
        append(launch.command, words);
      supervision.launches.push_back(std::move(launch));
      supervision.record.status.replicas.push_back({replica});
    }
    return supervision;
  }

  SettingValues settings_;
  Context& context_;
};

}  // namespace

std::unique_ptr<JobService> make_service(const SettingValues& settings, Context& context) {
  return std::make_unique<LocalService>(settings, context);
}

}  // namespace train::local
