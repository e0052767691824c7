#include "backends/local/transfers/job_helpers.hpp"

#include <memory>

#include "backends/local/supervisor/descendants.hpp"
#include "backends/local/transfers/copy_in.hpp"
#include "backends/local/transfers/folder_saver.hpp"
#include "backends/local/transfers/log_keeper.hpp"

namespace train::local {

void Helper::ask_to_finish() {
  channel_.send(HelperMessage::Kind::finish);
  await_result();
}

void Helper::await_result() {
  // One that has ended with a failure has said all that it will.
  if (!channel_.is_open() && !failure_.empty()) return;
  is_busy_ = true;
  failure_.clear();
  last_heard_ = clock_.steady_now();
}

void Helper::read_messages(Strings& warnings) {
  for (const auto& [kind, text] : channel_.receive(Milliseconds(0))) {
    last_heard_ = clock_.steady_now();
    if (kind == HelperMessage::Kind::progress) progress_ = text;
    if (kind == HelperMessage::Kind::warning) warnings.push_back(text);
    if (kind == HelperMessage::Kind::done || kind == HelperMessage::Kind::failed) end_task(text);
  }
  if (is_busy_ && !channel_.is_open()) end_task(name_ + " was killed");
}

void Helper::end_task(const std::string& failure) {
  is_busy_ = false;
  failure_ = failure;
}

JobHelpers::JobHelpers(const Transfers& transfers, Context& context)
    : transfers_(transfers),
      context_(context),
      copier_("the process that copies the job's data in", context.clock),
      saver_("the process that saves the job's output", context.clock),
      log_keeper_("the process that keeps the job's logs", context.clock) {}

void JobHelpers::start(const Draft& draft) {
  if (!transfers_.saved_folders.empty()) {
    // With the lock, so that even a job whose supervisor is killed ends only once it is saved.
    const auto save = [&](const HelperContext& helper) { save_folders(helper, transfers_); };
    saver_.connect(start_helper(context_, {draft.lock.descriptor()}, save));
  }

  if (const auto& folder = transfers_.kept_logs) {
    // With the open log, which it can still read after the job is deleted.
    const auto log = std::make_shared<const File>(File::open(draft.folder.log()));
    const auto keep = [&, target = *folder](const HelperContext& helper) {
      keep_logs(helper, log, target, transfers_);
    };
    log_keeper_.connect(start_helper(context_, {log->descriptor()}, keep));
  }
}

Helper& JobHelpers::start_copy_in() {
  copier_.connect(start_helper(context_, {}, [&](const HelperContext& helper) {
    die_with_parent();
    copy_in(helper, transfers_);
  }));
  copier_.await_result();
  return copier_;
}

std::vector<int> JobHelpers::descriptors() const {
  return {copier_.descriptor(), saver_.descriptor(), log_keeper_.descriptor()};
}

Strings JobHelpers::read_messages() {
  Strings warnings;
  for (auto* helper : {&copier_, &saver_, &log_keeper_}) helper->read_messages(warnings);
  return warnings;
}

}  // namespace train::local
