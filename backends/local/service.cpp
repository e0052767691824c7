#include "backends/local/service.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/stat.h>

#include <algorithm>
#include <utility>

#include "backends/common/job_dir_probe.hpp"
#include "backends/common/packages.hpp"
#include "backends/common/polling_watch.hpp"
#include "backends/local/inside/container_access.hpp"
#include "backends/local/inside/replica_access.hpp"
#include "backends/local/launch.hpp"
#include "backends/local/state/environments.hpp"
#include "backends/local/state/job_folder.hpp"
#include "backends/local/state/job_table.hpp"
#include "backends/local/state/last_output.hpp"
#include "backends/local/state/log_gaps.hpp"
#include "backends/local/state/open_job.hpp"
#include "backends/local/state/search_notes.hpp"
#include "backends/local/state/submission.hpp"
#include "backends/local/supervisor/daemon.hpp"
#include "backends/local/supervisor/supervisor.hpp"
#include "core/base/error.hpp"
#include "core/code/stored_archive.hpp"
#include "core/launcher/launcher.hpp"
#include "core/os/paths.hpp"
#include "core/os/process.hpp"
#include "core/storage/copy_file.hpp"

namespace train::local {
namespace {

Store& this_machine(Context& context) { return context.stores.open({.kind = Uri::Kind::local}); }

// Writes everything that the supervisor and the replicas will need.
void fill_job_folder(const JobFolder& folder, const Job& job, const JobRecord& record, const Settings& settings,
                     Context& context) {
  if (mkfifo(folder.control().c_str(), S_IRUSR | S_IWUSR) != 0) {
    throw errno_error("cannot create " + folder.control().string());
  }
  write_file_atomically(folder.launcher(), launcher_of(job, settings));
  write_file_atomically(folder.log(), "");
  if (job.archive) copy_file(source_of(*job.archive->file, "the code"), this_machine(context), folder.code());
  for (const auto& [name, location] : job.bundle.remote_files) {
    copy_file(source_of(download_package(context, location), location), this_machine(context), folder.package(name));
  }
  write_submission(folder, record.status.record);
  folder.write(record);
  folder.reserve_records(record);
  create_log_gaps_file(folder.log_gaps(), record.status.replicas.size());
}

bool has_expired(const JobRecord& record, Time now) {
  // Even with --ttl 0, a `wait` that comes right after the submit gets to see the job.
  constexpr Seconds kShortestTtl{1};
  if (!record.ttl || !record.status.end_time) return false;
  return now >= *record.status.end_time + std::max(*record.ttl, kShortestTtl);
}

CheckResult check_program(const std::string& name) {
  const auto path = find_program(name);
  if (path) return {.result = CheckResult::Result::ok, .subject = base_name(name), .detail = *path};
  return {.result = CheckResult::Result::failure,
          .subject = base_name(name),
          .detail = name + " is not found",
          .fix = "install it, or fix PATH or --python"};
}

CheckResult check_engine(const std::string& name) {
  try {
    return {.result = CheckResult::Result::ok, .subject = "containers", .detail = find_engine(name).program};
  } catch (const Error& error) {
    return {
        .result = CheckResult::Result::failure, .subject = "containers", .detail = error.what(), .fix = error.hint()};
  }
}

// Keeps a job open for as long as it is watched.
class OpenJobWatch : public JobWatch {
 public:
  OpenJobWatch(std::shared_ptr<OpenJob> job, std::unique_ptr<JobWatch> watch)
      : job_(std::move(job)), watch_(std::move(watch)) {}

  std::optional<JobStatus> next(Milliseconds timeout) override { return watch_->next(timeout); }

 private:
  std::shared_ptr<OpenJob> job_;
  std::unique_ptr<JobWatch> watch_;
};

class LocalService : public DiscoveringService<Facts> {
 public:
  LocalService(const Settings& settings, Context& context)
      : settings_(settings), context_(context), jobs_(settings.jobs_folder, context.clock) {}

  Facts discover(const Job&, Notices&) override { return {.python_path = find_python(settings_)}; }

  std::optional<JobStatus> create(const Job& job, const Plan& plan) override {
    if (job.results && !job.spec.save_dirs.empty()) {
      probe_job_dir(context_.stores.open(*job.results), *job.results, context_);
    }
    const auto folder = jobs_.folder_of(job.spec.name);
    const auto containers = settings_.uses_containers
                                ? std::make_unique<JobContainers>(job, settings_, folder, context_.reporter)
                                : nullptr;
    auto supervised = prepare_launch(job, plan, settings_, folder, containers.get(), context_.clock.now());
    auto& status = supervised.record.status;
    const bool starts_in_image = containers && !settings_.work_dir;
    describe_submission(status, job, folder, starts_in_image ? Path() : supervised.directory);

    if (installs_anything(job.spec, job.bundle)) remove_unused_environments(settings_, context_.clock.now());

    auto draft = jobs_.make_draft();
    bool started = false;
    try {
      fill_job_folder(draft.folder, job, supervised.record, settings_, context_);
      for (const auto& name : containers ? containers->own_folders() : Strings())
        make_folders(draft.folder.path() / name);
      latest_.emplace(draft.folder, status);
      started = start_supervisor(draft, folder, supervised, context_);
    } catch (const std::exception&) {
      jobs_.discard_draft(draft.folder);
      throw;
    }

    if (started) return status;
    jobs_.discard_draft(draft.folder);
    return std::nullopt;
  }

  std::optional<JobStatus> status(const std::string& name) override {
    auto job = find_job(name);
    if (job) submissions_.add_to(*job);
    return job;
  }

  std::vector<JobStatus> list() override {
    jobs_.remove_leftovers();
    std::vector<JobStatus> jobs;
    for (const auto& folder : jobs_.folders()) {
      try {
        auto job = read_unless_expired(folder);
        if (job) jobs.push_back(std::move(*job));
      } catch (const Error& error) {
        if (error.kind() != ErrorKind::io && error.kind() != ErrorKind::usage) throw;
        // One damaged record must not hide the others.
        const auto name = base_name(folder.path());
        jobs.push_back({.name = name, .native_id = name, .state = State::failed, .reason = error.what()});
      }
    }
    return jobs;
  }

  std::unique_ptr<LogReader> open_logs(const JobStatus& job, const LogQuery& query) override {
    return require_open_job(job).open_logs(query, context_.reporter);
  }

  std::unique_ptr<JobWatch> watch(const JobStatus& job, const LogQuery& query, LogSink* sink) override {
    constexpr Milliseconds kPollInterval{50};  // a poll only reads a few local files
    auto watched = std::make_shared<OpenJob>(require_open_job(job));
    watched_ = watched;
    auto polling = watch_by_polling(*this, job, query, sink, context_.clock, kPollInterval);
    return std::make_unique<OpenJobWatch>(std::move(watched), std::move(polling));
  }

  void find_last_output(JobStatus& job) override { read_last_output(jobs_.folder_of(job.name), job); }

  std::optional<Archive> fetch_code(const JobStatus& job) override {
    const auto path = jobs_.folder_of(job.name).code();
    if (!is_file(path)) return std::nullopt;
    return archive_in(File::open(path));
  }

  std::unique_ptr<ReplicaAccess> open_replicas(const JobStatus& job) override {
    const auto record = jobs_.read(job);
    if (record && !record->container_engine.empty())
      return make_container_access(jobs_.folder_of(job.name), *record, context_);
    return make_replica_access(jobs_.folder_of(job.name), context_);
  }

  void cancel(const JobStatus& job, const std::string& failure) override {
    constexpr Seconds kMaxWait{1};
    constexpr Milliseconds kPause{5};
    request_stop(jobs_.folder_of(job.name), job.instance, failure);

    // Wait for the supervisor to take note, so that a `status` right after this does not say RUNNING.
    const Deadline deadline(context_.clock, kMaxWait);
    while (!deadline.passed()) {
      const auto record = jobs_.read(job);
      if (!record || !is_active(record->status.state)) return;
      context_.clock.sleep(kPause);
    }
  }

  void remove(const JobStatus& job) override {
    constexpr Milliseconds kPause{10};
    const auto folder = jobs_.folder_of(job.name);
    request_stop(folder, job.instance, "");
    while (folder.is_supervised() && folder.read(job.instance)) context_.clock.sleep(kPause);

    // An open log keeps its space, which a job that replaces this one may need.
    if (latest_ && latest_->status().instance == job.instance) latest_.reset();
    jobs_.remove(job);
  }

  std::unique_ptr<SearchNotes> open_search_notes(const std::string& search_name) override {
    return notes_in_folder(settings_.searches_folder, search_name);
  }

  Strings list_searches() override { return searches_in_folder(settings_.searches_folder); }

  std::vector<CheckResult> doctor(const JobSpec& spec) override {
    make_folders(settings_.jobs_folder);
    const CheckResult state{
        .result = CheckResult::Result::ok, .subject = "state", .detail = settings_.jobs_folder.string()};
    if (settings_.uses_containers) return {state, check_engine(settings_.container_engine)};
    return {state, check_program(settings_.python.value_or(default_python(spec))), check_program("tar"),
            check_program("gzip")};
  }

 private:
  std::optional<JobStatus> find_job(const std::string& name) {
    // While a job is watched, its name means that job, even after its --ttl or when another has replaced it.
    const auto watched = watched_.lock();
    if (watched && watched->status().name == name) return status_of(*watched);

    jobs_.remove_leftovers();
    while (true) {
      const auto job = read_unless_expired(jobs_.folder_of(name));
      // Job "a_b" has the folder "a-b-648fa9", and must not be found under that name too.
      if (!job || job->name != name) return std::nullopt;

      const auto* opened = open_job(*job);
      if (opened) return opened->status();
    }
  }

  // Null if the job was gone before this command had opened it.
  const OpenJob* open_job(const JobStatus& job) {
    if (latest_ && latest_->status().instance == job.instance) {
      if (!has_ended(latest_->status().state)) latest_->update(job);
      return &*latest_;
    }

    OpenJob opened(jobs_.folder_of(job.name), job);
    // A job never returns to a folder that it has left, so if it is still there, the files are its own.
    const auto record = jobs_.read(job);
    if (!record) return nullptr;
    opened.update(record->status);
    return &latest_.emplace(std::move(opened));
  }

  const OpenJob& require_open_job(const JobStatus& job) {
    const auto* opened = open_job(job);
    if (!opened) throw Error(ErrorKind::job_cancelled, fmt::format("job {} was deleted", job.name));
    return *opened;
  }

  std::optional<JobStatus> status_of(const OpenJob& job) const {
    const auto record = jobs_.read(job.status());
    if (record) return record->status;
    return job.result();
  }

  // Nothing runs after a job's end, so its --ttl is enforced by the next command that looks at it.
  std::optional<JobStatus> read_unless_expired(const JobFolder& folder) {
    const auto record = jobs_.read(folder);
    if (!record) return std::nullopt;
    if (!has_expired(*record, context_.clock.now())) return record->status;

    remove(record->status);
    return std::nullopt;
  }

  const Settings& settings_;
  Context& context_;
  JobTable jobs_;
  SubmissionReader submissions_;
  // The job that `status` or `create` returned last, which the command may go on to watch or to read the log of.
  std::optional<OpenJob> latest_;
  std::weak_ptr<OpenJob> watched_;
};

}  // namespace

std::unique_ptr<DiscoveringService<Facts>> make_service(const Settings& settings, Context& context) {
  return std::make_unique<LocalService>(settings, context);
}

}  // namespace train::local
