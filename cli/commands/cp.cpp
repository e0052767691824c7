#include <fmt/format.h>

#include <algorithm>

#include "cli/commands/commands.hpp"
#include "cli/commands/common/locations.hpp"
#include "cli/flags/common_flags.hpp"
#include "cli/output/format.hpp"
#include "core/launcher/log_format.hpp"
#include "core/storage/copy_tree.hpp"
#include "core/submit/job_uri.hpp"

namespace train::cli {
namespace {

class ProgressBar {
 public:
  ProgressBar(Terminal& terminal, const Clock& clock)
      : terminal_(terminal), clock_(clock), start_(clock.steady_now()) {}

  void update(const CopyProgress& progress) {
    constexpr Milliseconds kRedrawInterval{100};
    if (!next_redraw_.passed()) return;
    next_redraw_ = Deadline(clock_, kRedrawInterval);
    terminal_.show_progress(line_for(progress));
  }

 private:
  [[nodiscard]] std::string line_for(const CopyProgress& progress) const {
    constexpr std::uint64_t kWidth = 20;
    const auto done_bytes = progress.copied_bytes + progress.skipped_bytes;
    const auto done_files = progress.copied_files + progress.skipped_files;
    const auto filled = std::min(kWidth, done_bytes * kWidth / std::max<std::uint64_t>(1, progress.total_bytes));

    const std::chrono::duration<double> elapsed = clock_.steady_now() - start_;
    const auto bytes_per_second = static_cast<double>(progress.copied_bytes) / std::max(elapsed.count(), 0.01);
    return fmt::format("[{:<{}}] {} of {}, {}/{} files, {}/s", std::string(filled, '#'), kWidth,
                       format_size(done_bytes), format_size(progress.total_bytes), done_files, progress.total_files,
                       format_size(static_cast<std::uint64_t>(bytes_per_second)));
  }

  Terminal& terminal_;
  const Clock& clock_;
  Clock::Instant start_;
  Deadline next_redraw_;
};

// Who copies a whole job dir wants the program's files, and not what train keeps there.
std::string unwanted_folder(const std::string& source) {
  const auto uri = parse_job_uri(source);
  return uri && uri->path.empty() ? cut(kKeptLogsFolder, "/").first : "";
}

void run_cp(Invocation& invocation) {
  const Strings fields{"copied", "skipped", "bytes"};
  const Format format(invocation.flags.get(kFormat, "none"), fields);
  Locations locations(invocation);
  const auto from = locations.resolve(invocation.operands[0], Reach::Links::all);
  // A copy replaces a link to a file, and does not write through it.
  const auto to = locations.resolve(invocation.operands[1], Reach::Links::to_folders);

  auto& context = invocation.context();
  ProgressBar bar(invocation.terminal, context.clock);
  const auto on_progress = [&](const CopyProgress& progress) { bar.update(progress); };
  const auto result = copy_tree(context.stores, from, to, on_progress, unwanted_folder(invocation.operands[0]));

  auto summary = fmt::format("copied {} ({})", count_of(result.copied_files, "file"), format_size(result.copied_bytes));
  if (result.skipped_files > 0) summary += fmt::format("; skipped {} already there", result.skipped_files);
  invocation.terminal.note(summary);

  const Value record = Map{{"copied", static_cast<std::int64_t>(result.copied_files)},
                           {"skipped", static_cast<std::int64_t>(result.skipped_files)},
                           {"bytes", static_cast<std::int64_t>(result.copied_bytes)}};
  invocation.terminal.print(format.print(record, fields));
}

constexpr std::string_view kCpExamples = R"(
# Data in, and results out
train cp records/ https://acct.file.core.windows.net/share/records
train cp s3://b/od/model ./model
# Data onto a PVC, and a job's results back
train cp records/ pvc://data/records
train cp job://mnist/ ./results)";

}  // namespace

Command cp_command() {
  return {.name = "cp",
          .summary = "Copy a file, or a folder's contents, to, from or within cloud storage, PVCs and Slurm",
          .examples = kCpExamples,
          .operands = {{"FROM"}, {"TO"}},
          .flags = storage_flags(),
          .run = run_cp};
}

}  // namespace train::cli
