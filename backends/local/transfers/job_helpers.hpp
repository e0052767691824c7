#pragma once

#include <string>
#include <vector>

#include "backends/local/state/job_table.hpp"
#include "backends/local/transfers/helper_process.hpp"
#include "backends/local/transfers/transfers.hpp"

// The supervisor's side of its helper processes.
namespace train::local {

// One helper and its present task. For a helper that the job does not need, nothing happens.
class Helper {
 public:
  // `name` says what it does, as in "the process that saves the job's output".
  Helper(std::string name, const Clock& clock) : name_(std::move(name)), clock_(clock) {}

  void connect(HelperChannel channel) { channel_ = std::move(channel); }
  void send_start() const { channel_.send(HelperMessage::Kind::start); }
  void ask_to_finish();
  // For a task that needs no request.
  void await_result();

  // Whether the task's result has yet to come.
  [[nodiscard]] bool is_busy() const { return is_busy_; }
  // Empty unless the task has failed.
  [[nodiscard]] const std::string& failure() const { return failure_; }
  [[nodiscard]] const std::string& progress() const { return progress_; }
  // The time since the task began, or since its last message.
  [[nodiscard]] Clock::Instant::duration silence() const { return clock_.steady_now() - last_heard_; }

  [[nodiscard]] int descriptor() const { return channel_.descriptor(); }
  // Does not wait. Adds the helper's warnings to `warnings`.
  void read_messages(Strings& warnings);

 private:
  void end_task(const std::string& failure);

  std::string name_;
  const Clock& clock_;
  HelperChannel channel_;
  bool is_busy_ = false;
  std::string failure_;
  std::string progress_;
  Clock::Instant last_heard_;
};

class JobHelpers {
 public:
  // Both must outlive this.
  JobHelpers(const Transfers& transfers, Context& context);

  // Starts the saver and the log keeper, if the job needs them. Call it in a process that ends before the job starts:
  // as the supervisor's or the guardian's descendants, they would be killed with the replicas.
  void start(const Draft& draft);
  // As a child of this process, which may kill it.
  Helper& start_copy_in();

  Helper& saver() { return saver_; }
  Helper& log_keeper() { return log_keeper_; }

  // For poll().
  [[nodiscard]] std::vector<int> descriptors() const;
  // Does not wait. Returns the helpers' warnings.
  Strings read_messages();

 private:
  const Transfers& transfers_;
  Context& context_;
  Helper copier_;
  Helper saver_;
  Helper log_keeper_;
};

}  // namespace train::local
