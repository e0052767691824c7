#include "backends/ffdl/service.hpp"

#include <algorithm>
#include <utility>

#include "backends/common/create_once.hpp"
#include "backends/common/job_metadata.hpp"
#include "backends/common/polling_watch.hpp"
#include "backends/common/replica_states.hpp"
#include "backends/common/staging.hpp"
#include "backends/common/stored_record.hpp"
#include "backends/ffdl/client.hpp"
#include "backends/ffdl/logs.hpp"
#include "backends/ffdl/model_zip.hpp"
#include "backends/ffdl/status.hpp"
#include "core/code/stored_archive.hpp"
#include "core/document/yaml.hpp"

namespace train::ffdl {
namespace {

class Service : public JobService {
 public:
  Service(const Settings& settings, Context& context)
      : client_(settings.server.get(), context.http), context_(context) {}

  std::optional<JobStatus> create(const Job& job, const Plan& plan) override {
    const auto manifest = to_yaml(plan.body);
    const auto zip = model_zip(job);
    const CreateCallbacks callbacks{.send = [&] { return client_.create_model(manifest, zip); },
                                    .find = [&] { return jobs_named(job.spec.name); },
                                    .discard = [&](const JobStatus& duplicate) { remove(duplicate); }};
    return create_once(callbacks, context_.clock);
  }

  std::optional<JobStatus> status(const std::string& name) override {
    const auto jobs = jobs_named(name);
    if (jobs.empty()) return std::nullopt;

    // FfDL lets names repeat. The oldest job holds the name.
    auto job = jobs.front();
    find_failures_in_logs(job, [&] { return read_end_of_job_log(client_, job); });
    // FfDL numbers its learners from 1.
    for (std::size_t rank = 0; rank < job.replicas.size(); ++rank) {
      job.replicas[rank].native_id = "learner-" + std::to_string(rank + 1);
    }
    return job;
  }

  std::vector<JobStatus> list() override { return with_brief_records(all_jobs()); }

  std::unique_ptr<LogReader> open_logs(const JobStatus& job, const LogQuery& query) override {
    return read_job_log(client_, context_, job, query);
  }

  std::unique_ptr<JobWatch> watch(const JobStatus& job, const LogQuery& query, LogSink* sink) override {
    return watch_by_polling(*this, job, query, sink, context_.clock);
  }

  std::optional<Archive> fetch_code(const JobStatus& job) override {
    if (is_code_staged(job)) return fetch_staged_code(job, context_.stores);
    const auto archive = file_in_zip(client_.read_definition(job.native_id), kArchiveFile);
    if (!archive) return std::nullopt;
    return archive_of_bytes(*archive);
  }

  void cancel(const JobStatus&, const std::string&) override {
    throw usage_error("FfDL cannot stop a job and keep its record", "use `train delete`");
  }

  void remove(const JobStatus& job) override { client_.delete_model(job.native_id); }

 private:
  std::vector<JobStatus> all_jobs() {
    std::vector<JobStatus> jobs;
    for (const auto& model : client_.list_models()) {
      auto job = read_status(model);
      if (job) jobs.push_back(std::move(*job));
    }
    return jobs;
  }

  // Oldest first.
  std::vector<JobStatus> jobs_named(const std::string& name) {
    auto jobs = all_jobs();
    std::erase_if(jobs, [&](const JobStatus& job) { return job.name != name; });
    std::ranges::reverse(jobs);
    return jobs;
  }

  Client client_;
  Context& context_;
};

}  // namespace

std::unique_ptr<JobService> make_service(const Settings& settings, Context& context) {
  return std::make_unique<Service>(settings, context);
}

}  // namespace train::ffdl
