#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "core/backend/job_service.hpp"
#include "core/base/error.hpp"
#include "unit/support/fakes.hpp"

// A service and logs whose behaviour a test decides.
namespace train {

// Keeps lines as "REPLICA: TEXT".
struct RecordedLog : LogSink {
  void write(const LogLine& line) override {
    lines.push_back(std::string(line.replica) + ": " + std::string(line.text));
  }

  Strings lines;
};

// Delivers the lines that the test has put in `pending`, and then throws if `failure` is set.
struct FakeLog {
  std::vector<LogLine> pending;
  std::optional<ErrorKind> failure;
  // The `last` argument of each read.
  std::vector<bool> reads;

  std::unique_ptr<LogReader> open() { return std::make_unique<Reader>(*this); }

 private:
  struct Reader : LogReader {
    explicit Reader(FakeLog& source) : log(source) {}

    void read(LogSink& sink, bool last) override {
      log.reads.push_back(last);
      for (const auto& line : log.pending) sink.write(line);
      log.pending.clear();
      if (log.failure) throw Error(*log.failure, "cannot read the log");
    }

    FakeLog& log;
  };
};

// Has room for one job. Each look through a watch takes one second.
struct FakeService : JobService {
  explicit FakeService(FakeClock& time_source) : clock(time_source) {}

  std::optional<JobStatus> create(const Job& new_job, const Plan&) override {
    calls.emplace_back("create");
    if (on_create) return on_create();
    job = JobStatus{.name = new_job.spec.name, .identity = new_job.identity};
    return job;
  }

  bool creates_cheaply(const Job&, const Plan&) override { return is_cheap_to_create; }

  void complete(const JobStatus&, const Job&, const Plan&) override { calls.emplace_back("complete"); }

  std::optional<JobStatus> status(const std::string& name) override {
    if (job && job->name != name) return std::nullopt;
    return job;
  }

  std::vector<JobStatus> list() override { return {}; }

  std::unique_ptr<LogReader> open_logs(const JobStatus&, const LogQuery& query) override {
    log_query = query;
    return log.open();
  }

  std::unique_ptr<JobWatch> watch(const JobStatus&, const LogQuery&, LogSink*) override {
    return std::make_unique<Watch>(*this);
  }

  void cancel(const JobStatus& running, const std::string& failure) override {
    calls.push_back("cancel: " + failure);
    if (on_cancel) on_cancel();
    job = JobStatus{.name = running.name, .state = State::cancelled};
    timeline = nullptr;
  }

  void remove(const JobStatus&) override {
    calls.emplace_back("remove");
    job.reset();
  }

  FakeClock& clock;
  std::optional<JobStatus> job;
  // What a watch sees, by the clock's second, until the job is cancelled. It may throw.
  std::function<std::optional<JobStatus>(int second)> timeline;
  std::function<std::optional<JobStatus>()> on_create;
  std::function<void()> on_cancel;
  bool is_cheap_to_create = false;
  FakeLog log;

  // The calls that change something.
  Strings calls;
  LogQuery log_query;

 private:
  struct Watch : JobWatch {
    explicit Watch(FakeService& watched) : service(watched) {}

    std::optional<JobStatus> next(Milliseconds) override {
      service.clock.advance(Seconds(1));
      const auto second = static_cast<int>(service.clock.elapsed() / Seconds(1));
      if (service.timeline) service.job = service.timeline(second);
      return service.job;
    }

    FakeService& service;
  };
};

}  // namespace train
