#include "backends/local/transfers/copy_in.hpp"

#include <fmt/format.h>

#include "backends/local/transfers/copy_retries.hpp"
#include "core/storage/copy_tree.hpp"

namespace train::local {
namespace {

std::string shown_source(const CopiedMount& mount) { return cut_query(mount.source).first; }

void copy_mount(const HelperContext& helper, const CopiedMount& mount, Seconds retry_time) {
  // Whoever waits for the job prints each of these as a line.
  constexpr Seconds kProgressInterval{15};
  Deadline next_report(helper.clock, kProgressInterval);
  CopyRetries retries(helper.clock, retry_time);
  const auto note_progress = [&](const CopyProgress& progress) {
    if (progress.copied_files > 0) retries.note_progress();
    if (!next_report.passed()) return;

    next_report = Deadline(helper.clock, kProgressInterval);
    const auto done = format_size(progress.copied_bytes + progress.skipped_bytes);
    helper.supervisor.send(HelperMessage::Kind::progress,
                           fmt::format("{} ({} of {})", describe_copy(mount), done, format_size(progress.total_bytes)));
  };

  helper.supervisor.send(HelperMessage::Kind::progress, describe_copy(mount));
  // With the slash, a single file goes into the folder too.
  const auto copy = [&] { copy_tree(helper.stores, mount.source, mount.folder.string() + "/", note_progress); };
  retries.run(copy, [&](const Error& error) {
    helper.supervisor.send(HelperMessage::Kind::progress,
                           fmt::format("{}; retrying after: {}", describe_copy(mount), error.what()));
  });
}

}  // namespace

std::string describe_copy(const CopiedMount& mount) {
  return fmt::format("copying {} to {}", shown_source(mount), mount.path);
}

void copy_in(const HelperContext& helper, const Transfers& transfers) {
  for (const auto& mount : transfers.copied_mounts) {
    try {
      copy_mount(helper, mount, transfers.retry_time);
    } catch (const Error& error) {
      helper.supervisor.send(HelperMessage::Kind::failed,
                             fmt::format("cannot copy {} to {}: {}", shown_source(mount), mount.path, cause_of(error)));
      return;
    }
  }
  helper.supervisor.send(HelperMessage::Kind::done);
}

}  // namespace train::local
