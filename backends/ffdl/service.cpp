#include "backends/ffdl/service.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "backends/common/job_metadata.hpp"
#include "backends/common/log_filter.hpp"
#include "backends/common/polling_watch.hpp"
#include "backends/common/untyped_backend.hpp"
#include "backends/ffdl/render.hpp"
#include "core/base/digest.hpp"
#include "core/base/redaction.hpp"
#include "core/document/yaml.hpp"
#include "core/http/url.hpp"
#include "core/os/environment.hpp"
#include "core/os/random.hpp"
#include "core/os/real_clock.hpp"

namespace train::ffdl {
namespace {

class Client {
 public:
  Client(const SettingValues& settings, HttpClient& http) : http_(http) {
    const auto address = with_scheme(settings.require(kUrl, environment_or("DLAAS_URL")), "http");
    const auto url = parse_url(address);
    base_ = url.origin() + trim_trailing(url.path, '/');
    const auto authority = split(address, "/").at(2);
    const auto at = authority.rfind('@');
    const auto login = at != std::string::npos ? url_decode(authority.substr(0, at))
                                               : settings.require(kUser, environment_or("DLAAS_USERNAME")) + ":" +
                                                     environment_or("DLAAS_PASSWORD");
    const auto [user, password] = cut(login, ":");
    if (user.find_first_of("=;") != std::string::npos) throw usage_error("FfDL cannot take a user name with = or ;");
    register_secret(password);
    headers_ = {{"authorization", "Basic " + to_base64(user + ":" + password)},
                {"x-watson-userinfo", "bluemix-instance-id=" + user}};
  }

  // Null for a 404 of something below /v1/models. Replies hold storage keys, so only their error fields are ever shown.
  Value send(Request request, const std::string& path, StringMap query, std::string_view action) {
    query["version"] = "2017-02-13";
    request.url = with_query(base_ + path, query);
    request.headers.insert(headers_.begin(), headers_.end());
    const auto response = http_.send(request);
    auto reply = response.json();
    if (response.ok()) return reply;
    if (response.status == 404 && path != "/v1/models") return {};
    auto said =
        trim(fmt::format("{} {} {}", reply["error"].text(), reply["description"].text(), reply["message"].text()));
    throw reply_error(response, action, said.empty() ? "FfDL gave no reason" : said,
                      response.status == 401 ? "check DLAAS_USERNAME and DLAAS_PASSWORD" : "");
  }

 private:
  HttpClient& http_;
  std::string base_;
  StringMap headers_;
};

std::optional<Time> time_of(const Value& milliseconds) {
  constexpr std::int64_t kLatest = 9'000'000'000'000;
  const auto count = milliseconds.integer();
  return count > 0 && count < kLatest ? std::optional(Time(Milliseconds(count))) : std::nullopt;
}

State state_of(const std::string& status) {
  if (status == "COMPLETED") return State::succeeded;
  if (status == "FAILED") return State::failed;
  if (status == "HALTED") return State::cancelled;
  if (status == "PROCESSING" || status == "STORING") return State::running;
  return status == "DOWNLOADING" || status == "DEPLOY" ? State::preparing : State::queued;
}

std::optional<JobStatus> status_of(const Value& model) {
  static const StringMap kCauses{{"C101", "the manifest is wrong"},      {"C102", "the zip is wrong"},
                                 {"C103", "the storage keys are wrong"}, {"C104", "the size is not allowed"},
                                 {"C201", "a learner exited with code"}, {"S100", "the cluster has no room"},
                                 {"S103", "the image cannot be pulled"}};
  auto job = status_from_metadata(model["description"].text());
  if (!job) return job;
  const auto& status = model["training"]["training_status"];
  job->native_id = job->instance = model["model_id"].text();
  job->state = state_of(status["status"].text());
  job->create_time = time_of(status["submitted"]);
  // FfDL keeps no time of the start.
  if (job->state >= State::running) job->start_time = job->create_time;
  if (has_ended(job->state)) job->end_time = time_of(status["completed"]);
  const auto& code = status["error_code"].text();
  const auto cause = kCauses.contains(code) ? kCauses.at(code) : code;
  if (job->state == State::failed)
    job->reason = trim(cause + (code == "C201" || cause.empty() ? " " : ": ") + status["status_message"].text());
  if (job->state == State::cancelled) job->advice = "a halt stops no pod; `train delete` does";
  settle_replicas(*job);
  return job;
}

// The other log calls cannot resume.
class LineReader : public LogReader {
 public:
  LineReader(Client& client, const JobStatus& job) : client_(client), id_(job.native_id) {
    for (const auto& replica : job.replicas) replicas_.push_back(replica.replica.name());
  }

  void read(LogSink& sink, bool) override {
    for (std::int64_t before = 0; std::exchange(before, next_) != next_;) {
      const auto page = client_.send({}, fmt::format("/v1/logs/{}/loglines", url_encode(id_)),
                                     {{"pos", std::to_string(next_)}, {"pagesize", "1000"}}, "cannot read the log");
      for (const auto& entry : page["models"].items()) {
        if (entry["meta"]["rindex"].integer() < next_) continue;
        next_ = entry["meta"]["rindex"].integer() + 1;
        deliver(trim_trailing(entry["line"].text(), '\n'), time_of(entry["meta"]["time"]), sink);
      }
    }
  }

 private:
  // With several learners, start.sh begins each line with its replica. The others are FfDL's own.
  void deliver(std::string_view text, std::optional<Time> time, LogSink& sink) const {
    const auto end = text.starts_with('[') ? text.find("] ") : std::string_view::npos;
    if (replicas_.size() == 1) {
      sink.write({replicas_[0], time, text});
    } else if (end != std::string_view::npos && contains(replicas_, text.substr(1, end - 1))) {
      sink.write({text.substr(1, end - 1), time, text.substr(end + 2)});
    } else {
      sink.write({"service", time, text});
    }
  }

  Client& client_;
  std::string id_;
  Strings replicas_;
  std::int64_t next_ = 1;
};

class Service : public JobService {
 public:
  Service(const SettingValues& settings, HttpClient& http) : client_(settings, http) {}

  std::optional<JobStatus> create(const Job& job, const Plan& plan) override {
    const auto boundary = random_hex(32);
    const auto part = [&](const char* name, const char* file, const std::string& content) {
      return fmt::format(
          "--{}\r\nContent-Disposition: form-data; name=\"{}\"; filename=\"{}\"\r\nContent-Type: "
          "application/octet-stream\r\n\r\n{}\r\n",
          boundary, name, file, content);
    };
    const auto body = part("manifest", "manifest.yml", to_yaml(plan.body)) +
                      part("model_definition", "model.zip", model_zip(job)) + "--" + boundary + "--\r\n";
    const Request request{.method = "POST",
                          .headers = {{"content-type", "multipart/form-data; boundary=" + boundary}},
                          .body = body,
                          .repeatable = false};
    return create_once(
        {[&] { return client_.send(request, "/v1/models", {}, "cannot create the job")["model_id"].text(); },
         [&] { return named(job.spec.name); }, [&](const JobStatus& twin) { remove(twin); }},
        real_clock());
  }

  std::optional<JobStatus> status(const std::string& name) override {
    auto jobs = named(name);
    if (jobs.empty()) return std::nullopt;
    auto& job = jobs[0];
    blame_by_logs(job, [&] { return open_logs(job, {}); });
    return job;
  }

  std::vector<JobStatus> list() override {
    std::vector<JobStatus> jobs;
    const auto reply = client_.send({}, "/v1/models", {}, "cannot list the jobs");
    if (!reply.is_map())
      throw Error(ErrorKind::unavailable, "the reply to a list of jobs is not FfDL's", "check DLAAS_URL");
    for (const auto& model : reply["models"].items()) {
      if (auto job = status_of(model)) jobs.push_back(std::move(*job));
    }
    return jobs;
  }

  std::unique_ptr<LogReader> open_logs(const JobStatus& job, const LogQuery& query) override {
    return filter_logs(std::make_unique<LineReader>(client_, job), query);
  }

  std::unique_ptr<JobWatch> watch(const JobStatus& job, const LogQuery& query, LogSink* sink) override {
    return watch_by_polling(*this, job, query, sink, real_clock());
  }

  void cancel(const JobStatus&, const std::string&) override {
    throw usage_error("FfDL cannot stop a job and keep its record", "use `train delete`");
  }

  void remove(const JobStatus& job) override {
    client_.send({.method = "DELETE"}, "/v1/models/" + url_encode(job.native_id), {}, "cannot delete the job");
  }

 private:
  std::vector<JobStatus> named(const std::string& name) {
    auto jobs = list();
    std::erase_if(jobs, [&](const JobStatus& job) { return job.name != name; });
    std::ranges::reverse(jobs);
    return jobs;
  }

  Client client_;
};

}  // namespace

std::unique_ptr<JobService> make_service(const SettingValues& settings, HttpClient& http) {
  return std::make_unique<Service>(settings, http);
}

}  // namespace train::ffdl
