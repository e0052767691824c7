#include <fmt/format.h>

#include <algorithm>

#include "cli/commands/common/command.hpp"
#include "cli/flags/common_flags.hpp"
#include "cli/output/format.hpp"
#include "cli/commands/common/storage_location.hpp"
#include "core/os/real_clock.hpp"
#include "core/storage/copy_tree.hpp"

namespace train::cli {
namespace {

std::string progress_line(const CopyProgress& progress, double seconds) {
  constexpr std::uint64_t kBarWidth = 20;
  const auto done = progress.copied_bytes + progress.skipped_bytes;
  const auto filled = std::min(kBarWidth, done * kBarWidth / std::max<std::uint64_t>(1, progress.total_bytes));
  return fmt::format(
      "[{:<{}}] {} of {}, {}/{} files, {}/s", std::string(filled, '#'), kBarWidth, format_size(done),
      format_size(progress.total_bytes), progress.copied_files + progress.skipped_files, progress.total_files,
      format_size(static_cast<std::uint64_t>(static_cast<double>(progress.copied_bytes) / std::max(seconds, 0.01))));
}

void run_cp(Call& call) {
  const Strings fields{"copied", "skipped", "bytes"};
  const Format format(call.get(kFormat, "none"), fields);
  StorageSession session(call);
  const auto from = session.mapped(call.operands[0]);
  const auto to = session.mapped(call.operands[1]);
  const auto start = std::chrono::steady_clock::now();
  Deadline redraw;
  const auto result = copy_tree(session.stores(), from, to, [&](const CopyProgress& progress) {
    if (!redraw.passed()) return;
    redraw = Deadline(real_clock(), Milliseconds(100));
    call.terminal.show_progress(
        progress_line(progress, std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count()));
  });
  call.terminal.note(
      fmt::format("copied {} ({}){}", count_of(result.copied_files, "file"), format_size(result.copied_bytes),
                  result.skipped_files > 0 ? fmt::format("; skipped {} already there", result.skipped_files) : ""));
  const auto number = [](std::uint64_t count) { return static_cast<std::int64_t>(count); };
  call.terminal.print(format.print(Map{{"copied", number(result.copied_files)},
                                       {"skipped", number(result.skipped_files)},
                                       {"bytes", number(result.copied_bytes)}},
                                   fields));
}

}  // namespace

Command cp_command() {
  return {"cp",  "FROM TO",      "Copy a file, or a folder's contents, to, from or between stores",
          R"(
# Data in, and results out
train cp records/ https://acct.file.core.windows.net/share/records
train cp s3://b/od/model ./model)",   {Group::login}, {"target", "map", "recursive"},
          run_cp};
}

}  // namespace train::cli
