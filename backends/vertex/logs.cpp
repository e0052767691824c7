#include "backends/vertex/logs.hpp"

#include <algorithm>
#include <unordered_set>

#include "backends/common/log_filter.hpp"
#include "backends/common/log_gaps.hpp"
#include "backends/vertex/log_api.hpp"
#include "backends/vertex/log_tail.hpp"
#include "backends/vertex/pools.hpp"
#include "core/backend/selected_replicas.hpp"
#include "core/http/paging.hpp"

// An entry can become readable after later ones have, so reading on from the newest entry is not enough. A "sweep"
// reads again all that had not settled at the previous one, and what was delivered before is recognised and skipped.
namespace train::vertex {
namespace {

// An entry of this age is expected to have arrived.
constexpr Seconds kSettlingTime{60};
// How long the log must stay unchanged, once the job has ended, to count as complete. It grows with the delays seen.
constexpr Seconds kMinQuietTime{4};
constexpr Seconds kMaxQuietTime{30};
// A log this short is read again from its start at the end, which finds an entry however late it came.
constexpr std::size_t kMaxEntriesToReread = 3 * std::size_t{kEntriesPerPage};

Strings selected_tasks(const JobStatus& job, const LogQuery& query) {
  Strings tasks;
  for (const auto& [task, replica] : replicas_by_task(job)) {
    if (query.selects(replica)) tasks.push_back(task);
  }
  if (query.selects(kServiceTask)) tasks.emplace_back(kServiceTask);
  return tasks;
}

// A search with no bounds is slow, and spends the quota on empty pages.
EntryQuery whole_log_query(const JobStatus& job, const LogQuery& query) {
  constexpr std::chrono::minutes kMarginBefore{1};
  constexpr std::chrono::hours kMarginAfter{24};

  EntryQuery whole;
  if (!query.replicas.empty()) whole.tasks = selected_tasks(job, query);
  if (job.create_time) whole.from = *job.create_time - kMarginBefore;
  whole.from = std::max(whole.from, query.since);
  if (job.end_time) whole.until = *job.end_time + kMarginAfter;
  return whole;
}

class EntryReader : public LogReader {
 public:
  EntryReader(Context& context, const std::string& project, const JobStatus& job, const LogQuery& query, LogPace pace)
      : clock_(context.clock),
        reporter_(context.reporter),
        selected_replicas_(selected_replicas(job, query)),
        api_(context, project, job.instance),
        pace_(pace),
        replicas_(replicas_by_task(job)),
        end_time_(job.end_time),
        whole_log_(whole_log_query(job, query)),
        settled_(whole_log_.from) {
    if (query.tail) tail_.emplace(whole_log_, selected_tasks(job, query), *query.tail);
  }

  void read(LogSink& sink, bool last) override {
    if (tail_) {
      read_tail(*tail_, sink, last);
      tail_.reset();
    } else if (last) {
      read_to_end(sink);
    } else {
      if (!pass_) begin_pass(/*is_sweep=*/next_sweep_.passed());
      continue_pass(sink, pace_);
    }
  }

  void release_held_lines(LogSink& sink) override {
    if (tail_) {
      for (const auto& entry : tail_->take_entries()) deliver_if_new(entry, sink);
    }
    sink.flush();
    report_log_gap(reporter_, selected_replicas_, "it could not be read to its end");
  }

 private:
  // One query, read page by page, perhaps over several calls.
  struct Pass {
    EntryQuery query;
    bool is_sweep = false;
    Time start_time;
    std::size_t entries = 0;
    PageGuard pages{"the logs"};
  };

  [[nodiscard]] Milliseconds time_since_end() const {
    if (!end_time_) return Milliseconds(0);
    return std::max(Milliseconds(0), std::chrono::floor<Milliseconds>(clock_.now() - *end_time_));
  }

  void read_tail(TailSearch& search, LogSink& sink, bool last) {
    // Waiting for the last lines first saves searching twice.
    if (last) clock_.sleep(std::max<Milliseconds>(Milliseconds(0), kMinQuietTime - time_since_end()));
    search.run(api_);
    for (const auto& entry : search.take_entries()) deliver_if_new(entry, sink);

    // What lies before the tail was never seen, and would look new to a later read.
    if (const auto time = search.complete_after()) whole_log_.from = *time + std::chrono::nanoseconds(1);
    settled_ = whole_log_.from;
  }

  void read_to_end(LogSink& sink) {
    continue_pass(sink, LogPace::all_at_once);
    const bool is_complete = time_since_end() > kMaxQuietTime;
    begin_pass(/*is_sweep=*/is_complete);
    continue_pass(sink, LogPace::all_at_once);
    if (is_complete) return;

    const Deadline deadline(clock_, kMaxQuietTime);
    while (true) {
      clock_.sleep(std::min<Milliseconds>(kMinQuietTime + longest_delay_, kMaxQuietTime));
      const auto seen_before = seen_.size();
      if (seen_before <= kMaxEntriesToReread) settled_ = whole_log_.from;
      begin_pass(/*is_sweep=*/true);
      continue_pass(sink, LogPace::all_at_once);
      if (seen_.size() == seen_before || deadline.passed()) return;
    }
  }

  void begin_pass(bool is_sweep) {
    auto query = whole_log_;
    query.from = is_sweep ? settled_ : std::max(settled_, newest_);
    const bool covers_unsettled = query.from == settled_;
    pass_ = Pass{.query = std::move(query), .is_sweep = covers_unsettled, .start_time = clock_.now()};
  }

  void continue_pass(LogSink& sink, LogPace pace) {
    if (!pass_) return;
    auto& pass = *pass_;
    while (true) {
      const auto page = fetch_page(pass, pace);
      if (!page) return;
      for (const auto& entry : page->entries) deliver_if_new(entry, sink);
      sink.flush();

      pass.entries += page->entries.size();
      pass.query.page_token = pass.pages.next(page->next_token);
      if (pass.query.page_token.empty()) break;
    }

    if (pass.is_sweep) record_sweep(pass);
    pass_.reset();
  }

  std::optional<EntryPage> fetch_page(Pass& pass, LogPace pace) {
    try {
      return pace == LogPace::all_at_once ? api_.fetch(pass.query) : api_.try_fetch(pass.query);
    } catch (const Error& error) {
      // The token may have expired, so the next read starts this pass again.
      if (error.kind() == ErrorKind::rejected) {
        pass.query.page_token.clear();
        pass.pages = PageGuard("the logs");
      }
      throw;
    }
  }

  void record_sweep(const Pass& pass) {
    last_sweep_time_ = pass.start_time;
    if (clock_lead_) {
      const Time service_time = pass.start_time - std::max(*clock_lead_, Time::duration::zero());
      settled_ = std::max<std::optional<Time>>(settled_, service_time - kSettlingTime);
    }
    // A sweep of one page costs no more than reading on does. A longer one would use up the quota.
    if (pass.entries >= kEntriesPerPage) next_sweep_ = Deadline(clock_, kSettlingTime);
  }

  void deliver_if_new(const LogEntry& entry, LogSink& sink) {
    if (entry.time && entry.time < whole_log_.from) return;
    const bool is_new = seen_.insert(entry.id).second;
    if (!is_new) return;
    if (entry.time) record_arrival(*entry.time);

    const auto known = replicas_.find(entry.task);
    const std::string replica = known == replicas_.end() ? kServiceTask : known->second;
    for (const auto& line : entry.lines) sink.write({.replica = replica, .time = entry.time, .text = line});
  }

  void record_arrival(Time written) {
    newest_ = std::max<std::optional<Time>>(newest_, written);
    const auto age = clock_.now() - written;
    clock_lead_ = std::min(clock_lead_.value_or(age), age);

    // The last sweep did not find it, so it took at least until then to arrive.
    if (!last_sweep_time_) return;
    longest_delay_ = std::max(longest_delay_, std::chrono::floor<Milliseconds>(*last_sweep_time_ - written));
  }

  Clock& clock_;
  Reporter& reporter_;
  Strings selected_replicas_;
  LogApi api_;
  LogPace pace_;
  StringMap replicas_;
  std::optional<Time> end_time_;
  EntryQuery whole_log_;

  // Set until the tail has been delivered.
  std::optional<TailSearch> tail_;
  std::optional<Pass> pass_;
  std::unordered_set<std::size_t> seen_;
  // Every entry before this time has been delivered.
  std::optional<Time> settled_;
  std::optional<Time> newest_;

  Deadline next_sweep_;
  std::optional<Time> last_sweep_time_;
  // The most by which this machine's clock can be ahead of the service's: no entry is read before it is written.
  std::optional<Time::duration> clock_lead_;
  Milliseconds longest_delay_{0};
};

}  // namespace

std::unique_ptr<LogReader> read_logs(Context& context, const std::string& project, const JobStatus& job,
                                     const LogQuery& query, LogPace pace) {
  return filter_logs(std::make_unique<EntryReader>(context, project, job, query, pace), query);
}

}  // namespace train::vertex
