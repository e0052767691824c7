#include "backends/slurm/service.hpp"

#include <fmt/format.h>

#include "backends/common/launcher_failure.hpp"
#include "backends/common/polling_watch.hpp"
#include "backends/common/staging.hpp"
#include "backends/common/stored_record.hpp"
#include "backends/slurm/cluster_store.hpp"
#include "backends/slurm/doctor.hpp"
#include "backends/slurm/logs.hpp"
#include "backends/slurm/replica_access.hpp"
#include "backends/slurm/search_notes.hpp"
#include "backends/slurm/site.hpp"
#include "backends/slurm/status.hpp"
#include "backends/slurm/submit.hpp"
#include "core/spec/names.hpp"

namespace train::slurm {
namespace {

// Nothing runs after a job's end, so its --ttl is enforced by the next command that looks at it.
bool has_expired(const JobFiles& files, const JobStatus& job, Time now) {
  // Whoever follows the job must get to see its end.
  constexpr Seconds kShortestTtl{10};
  return files.job.has("ttl") && job.end_time &&
         now >= *job.end_time + std::max(Seconds(files.job["ttl"].integer()), kShortestTtl);
}

class SlurmService : public DiscoveringService<Facts> {
 public:
  SlurmService(const Settings& settings, Context& context)
      : settings_(settings), context_(context), node_(settings, context), queue_(node_, context.clock) {}

  Facts discover(const Job& job, Notices& notices) override {
    return discover_facts(node_, job.spec, settings_, notices);
  }
  void validate(const Plan& plan) override { test_submit(node_, plan); }

  std::optional<JobStatus> create(const Job& job, const Plan& plan) override {
    const auto submitted = submit_job(node_, job, plan, context_);
    if (!submitted) return std::nullopt;
    queue_.expect(submitted->id, dns_name(job.spec.name));
    return describe({.job = submitted->job, .id = submitted->id}, std::nullopt);
  }

  bool creates_cheaply(const Job& job, const Plan& plan) override { return fits_one_request(job, plan); }

  void complete(const JobStatus& existing, const Job& job, const Plan& plan) override {
    if (existing.native_id.empty()) finish_submit(node_, job, plan);
  }

  std::optional<JobStatus> status(const std::string& name) override {
    const auto files = read_files(dns_name(name));
    if (!files || (files->job.has("name") && files->job["name"].text() != name)) return std::nullopt;
    auto job = status_of(dns_name(name), *files);
    if (job) find_launcher_failures(*job, [&](const LogQuery& query) { return open_logs(*job, query); });
    return job;
  }

  std::vector<JobStatus> list() override {
    std::vector<JobStatus> jobs;
    for (const auto& [folder_name, files] :
         parse_job_files(node_.require(reading_script(node_.path_of("jobs"), ""), "list the jobs"))) {
      if (auto job = status_of(folder_name, files)) jobs.push_back(std::move(*job));
    }
    return with_brief_records(std::move(jobs));
  }

  std::unique_ptr<LogReader> open_logs(const JobStatus& job, const LogQuery& query) override {
    return read_logs(node_, folder_of(job), query, context_.reporter);
  }

  std::unique_ptr<JobWatch> watch(const JobStatus& job, const LogQuery& query, LogSink* sink) override {
    // A poll only reads the job's files. The Queue decides how often the controller is asked.
    return watch_by_polling(*this, job, query, sink, context_.clock, Seconds(1));
  }

  void find_last_output(JobStatus& job) override { find_last_output_times(node_, folder_of(job), job); }

  std::optional<Archive> fetch_code(const JobStatus& job) override {
    return download_code(*make_cluster_store(node_, folder_of(job)), "code.tar.gz");
  }

  std::unique_ptr<ReplicaAccess> open_replicas(const JobStatus& job) override {
    return make_replica_access(node_, folder_of(job), require_this_cluster(job), context_.reporter);
  }

  std::unique_ptr<Store> open_volume(const Uri& root, const std::string&) override {
    if (root.kind != Uri::Kind::slurm) return nullptr;
    return make_cluster_store(node_, root.container == "~" ? node_.home() : "/");
  }

  std::unique_ptr<SearchNotes> open_search_notes(const std::string& search_name) override {
    return notes_on_cluster(node_, search_name);
  }
  Strings list_searches() override { return searches_on_cluster(node_); }

  void cancel(const JobStatus& job, const std::string& failure) override {
    require_this_cluster(job);
    // A job that Slurm gets only after this finds the file, and does not run.
    const auto script = fmt::format(R"sh([ -e cancelled ] || printf '%s %s\n' "$(date +%s)" {} >cancelled || exit
if [ -s id ]; then scancel "$(cat id)"; else echo "$(date +%s) CANCELLED" >slurm-state; fi)sh",
                                    shell_quote(replace_all(failure, "\n", " ")));
    node_.require(node_.unset_command({"SCANCEL_"}) + in_folder_of(job, script), "cancel the job");
    queue_.forget(job.native_id, dns_name(job.name));
  }

  void remove(const JobStatus& job) override {
    constexpr Milliseconds kPause{200};
    if (!has_ended(job.state)) cancel(job, "");
    for (std::optional current = job; current && current->instance == job.instance && !has_ended(current->state);
         current = status(job.name)) {
      context_.clock.sleep(kPause);
    }
    remove_folder(job);
  }

  std::vector<CheckResult> doctor(const JobSpec& spec) override { return check_site(node_, spec, settings_); }

 private:
  std::string folder_of(const JobStatus& job) { return node_.path_of("jobs/" + dns_name(job.name)); }

  // It does nothing if the job is gone, or a later one has its name.
  std::string in_folder_of(const JobStatus& job, const std::string& script) {
    const auto same_job =
        job.instance.empty() ? "true" : fmt::format(R"sh([ "$(cat instance)" = {} ])sh", shell_quote(job.instance));
    return fmt::format("cd {} 2>/dev/null && {} || exit 0\n{}", shell_quote(folder_of(job)), same_job, script);
  }

  // It also takes along what nobody uses any more: code that no job links to, and the folders of commands that were
  // killed.
  void remove_folder(const JobStatus& job) {
    const auto script = fmt::format(R"sh(cd .. && trash=$(mktemp -d .old-XXXXXX) && mv {} "$trash" || exit
chmod -R u+w "$trash"; rm -rf "$trash"
find ../code -type f -links 1 -mmin +60 -delete
find . -maxdepth 1 \( -name '.old-*' -o -name '.new-*' \) -mmin +1440 -exec rm -rf {{}} +
exit 0)sh",
                                    dns_name(job.name));
    node_.require(in_folder_of(job, script), "delete the job");
  }

  std::optional<JobFiles> read_files(const std::string& folder_name) {
    auto jobs = parse_job_files(node_.require(reading_script(node_.path_of("jobs"), folder_name), "read the job"));
    return jobs.empty() ? std::nullopt : std::optional(std::move(jobs.begin()->second));
  }

  // Clusters may share their users' homes. A job's ID means nothing on another, or names another job.
  bool is_on_another_cluster(const JobFiles& files) {
    return !files.cluster.empty() && !queue_.cluster_name().empty() && files.cluster != queue_.cluster_name();
  }

  // For a command that acts on the job through its ID. Returns the job's files.
  JobFiles require_this_cluster(const JobStatus& job) {
    auto files = read_files(dns_name(job.name)).value_or(JobFiles());
    if (!is_on_another_cluster(files)) return files;
    throw Error(
        ErrorKind::rejected,
        fmt::format("job {} is on the cluster {}, and this is {}", job.name, files.cluster, queue_.cluster_name()),
        "run the command on that cluster's login node, or name that with --ssh");
  }

  JobStatus describe_from_afar(const JobFiles& files) {
    auto job = describe(files, QueueEntry{.state = files.attempts.empty() ? "PENDING" : "RUNNING"});
    job.reason = fmt::format("it {} on the cluster {}, which shares this --slurm-dir; ask there for more",
                             files.ended ? "has been stopped" : "is", files.cluster);
    return job;
  }

  JobStatus describe(const JobFiles& files, const std::optional<QueueEntry>& entry) {
    auto job = read_status(files, entry, context_.clock.now());
    job.link = "slurm://" + folder_of(job);
    return job;
  }

  // Writes down how Slurm has ended the job, since it will forget that. Accounting is asked only if it has.
  void record_slurms_end(const JobFiles& files, const std::optional<QueueEntry>& entry) {
    const auto state =
        entry ? shell_quote(entry->state)
              : fmt::format(
                    "$(sacct --noheader --parsable2 --allocations --format=State --name={} --jobs={} 2>/dev/null | "
                    "grep -v -e RUNNING -e PENDING -e REQUEUED | sed 's/ .*//; q')",
                    dns_name(files.job["name"].text()), shell_quote(files.id));
    const auto script = fmt::format("state={}\n[ -e slurm-state ] || echo \"$(date +%s) ${{state:-{}}}\" >slurm-state",
                                    state, kForgotten);
    node_.require(in_folder_of(describe(files, entry), script), "record the job's end");
  }

  std::optional<JobStatus> status_of(const std::string& folder_name, JobFiles files) {
    if (files.job["version"].integer() != kJobFileVersion) {
      return JobStatus{
          .name = folder_name, .state = State::failed, .reason = "its job.json is damaged, or from a newer train"};
    }
    std::optional<QueueEntry> entry;
    if (!files.are_final() && !files.id.empty()) {
      if (is_on_another_cluster(files)) return describe_from_afar(files);
      entry = queue_.find(files.id, folder_name, /*is_stopping=*/files.cancelled || files.ended);
      if (!entry || is_over(*entry, files)) {
        record_slurms_end(files, entry);
        auto settled = read_files(folder_name);
        if (!settled) return std::nullopt;
        files = std::move(*settled);
      }
    }

    auto job = describe(files, entry);
    if (!has_expired(files, job, context_.clock.now())) return job;
    remove_folder(job);
    return std::nullopt;
  }

  const Settings& settings_;
  Context& context_;
  LoginNode node_;
  Queue queue_;
};

}  // namespace

std::unique_ptr<DiscoveringService<Facts>> make_service(const Settings& settings, Context& context) {
  return std::make_unique<SlurmService>(settings, context);
}

}  // namespace train::slurm
