#include "backends/local/transfers/folder_saver.hpp"

#include <fmt/format.h>
#include <sys/stat.h>

#include <mutex>
#include <optional>
#include <set>
#include <utility>

#include "backends/local/transfers/copy_retries.hpp"
#include "core/base/unicode.hpp"
#include "core/os/parallel.hpp"
#include "core/storage/copy_file.hpp"

namespace train::local {
namespace {

// A larger file is sent alone, in parallel parts.
constexpr std::uint64_t kMaxSmallFile = 4 * kMiB;

class SavingHelper {
 public:
  SavingHelper(const HelperContext& helper, const Transfers& transfers) : helper_(helper), transfers_(transfers) {
    for (const auto& folder : transfers.saved_folders) savers_.emplace_back(helper.stores, folder, transfers.job_dir);
  }

  void run() {
    constexpr Seconds kLongestWait{1};
    while (helper_.supervisor.is_open()) {
      for (const auto& message : helper_.supervisor.receive(kLongestWait)) {
        if (message.kind == HelperMessage::Kind::start) schedule_save();
        if (message.kind == HelperMessage::Kind::finish) save_for_good();
      }
      if (next_save_ && next_save_->passed()) save_meanwhile();
    }
    if (next_save_) save_for_good();
  }

 private:
  void schedule_save() { next_save_ = Deadline(helper_.clock, transfers_.save_interval); }

  static std::string describe_failed_save(const FolderSaver& saver, const Error& error) {
    return fmt::format("cannot save {} to the job dir: {}", saver.name(), cause_of(error));
  }

  // Of many failures in a row, only the first is reported.
  void warn_of_failure(const FolderSaver& saver, const Error& error) {
    if (is_failing_) return;
    is_failing_ = true;
    helper_.supervisor.send(HelperMessage::Kind::warning, describe_failed_save(saver, error) + "; will try again");
  }

  void save_meanwhile() {
    bool has_failed = false;
    for (auto& saver : savers_) {
      try {
        saver.save();
      } catch (const Error& error) {
        // A file that is being written is no news.
        if (contains(error.what(), kChangedFileWords)) continue;
        has_failed = true;
        warn_of_failure(saver, error);
      }
    }
    is_failing_ = has_failed;
    schedule_save();
  }

  void save_for_good() {
    next_save_.reset();
    std::string failure;
    std::map<std::string, bool> is_empty_by_name;
    for (auto& saver : savers_) {
      auto& is_empty = is_empty_by_name.try_emplace(saver.name(), true).first->second;
      try {
        if (save_with_retries(saver) > 0) is_empty = false;
      } catch (const Error& error) {
        is_empty = false;
        if (failure.empty()) failure = describe_failed_save(saver, error);
        if (error.kind() == ErrorKind::unavailable) break;
      }
    }

    for (const auto& [name, is_empty] : is_empty_by_name) {
      if (is_empty) helper_.stores.reporter().warn(fmt::format("--save-dir {} has no new files to save", name));
    }
    helper_.supervisor.send(failure.empty() ? HelperMessage::Kind::done : HelperMessage::Kind::failed, failure);
  }

  std::size_t save_with_retries(FolderSaver& saver) {
    std::size_t files = 0;
    CopyRetries(helper_.clock, transfers_.retry_time)
        .run([&] { files = saver.save(); }, [&](const Error& error) { warn_of_failure(saver, error); });
    return files;
  }

  static constexpr std::string_view kChangedFileWords = "changed while";

  const HelperContext& helper_;
  const Transfers& transfers_;
  std::vector<FolderSaver> savers_;
  // Nothing while no replica runs.
  std::optional<Deadline> next_save_;
  bool is_failing_ = false;
};

}  // namespace

FolderSaver::FolderSaver(Stores& stores, SavedFolder folder, Uri job_dir)
    : folder_(std::move(folder)),
      job_dir_(std::move(job_dir)),
      this_machine_(stores.open({.kind = Uri::Kind::local})),
      store_(stores.open(folder_.target)) {}

std::size_t FolderSaver::save() {
  constexpr std::size_t kSmallFilesAtOnce = 8;
  const auto files = list_files();
  std::vector<Entry> small;
  std::vector<Entry> large;
  for (const auto& file : files) {
    if (lookup(saved_versions_, file.name) == file.version) continue;
    auto& batch = file.size <= kMaxSmallFile ? small : large;
    batch.push_back(file);
  }

  std::vector<Error> errors;
  save_files(small, kSmallFilesAtOnce, errors);
  save_files(large, 1, errors);
  if (!errors.empty()) throw Error(errors.front());
  return files.size();
}

std::vector<Entry> FolderSaver::list_files() {
  if (is_file(folder_.source)) throw usage_error("it is a file, not a folder");

  // A job dir inside the folder would be copied into itself, one level deeper each time.
  const auto source = real_path(folder_.source);
  const bool is_local = job_dir_.kind == Uri::Kind::local;
  const auto job_dir_inside = is_local ? path_below(source, real_path(job_dir_.path)) : std::nullopt;
  const bool is_in_place = is_local && source == real_path(folder_.target.path);

  std::vector<Entry> files;
  this_machine_.list(folder_.source, /*recursive=*/true, [&](Entry file) {
    if (is_in_place) {
      saved_versions_[file.name] = file.version;
    } else if (job_dir_inside && !job_dir_inside->empty() && path_below(*job_dir_inside, file.name)) {
      return;
    }
    if (!is_inherited(file.name)) files.push_back(std::move(file));
  });
  return files;
}

// An old checkpoint must not replace a newer one in the job dir.
bool FolderSaver::is_inherited(const std::string& name) const {
  struct stat status{};
  if (::stat((folder_.source / name).c_str(), &status) != 0) return false;
  if (folder_.sent_files.contains(name) && status.st_mtime == kTimeOfSentFiles) return true;
  // Unlike the time of the last write, a copy or a move cannot keep this one.
  const Time last_change(Seconds(status.st_ctim.tv_sec) + std::chrono::nanoseconds(status.st_ctim.tv_nsec));
  // File times come from a clock that lags by up to one tick of the kernel.
  constexpr Milliseconds kLongestTick{10};
  return last_change < folder_.job_time - kLongestTick;
}

void FolderSaver::save_files(const std::vector<Entry>& files, std::size_t threads, std::vector<Error>& errors) {
  std::mutex mutex;
  run_in_parallel(files.size(), threads, [&](std::size_t index) {
    const auto& name = files[index].name;
    try {
      const auto version = save_file(name);
      const std::scoped_lock lock(mutex);
      saved_versions_[name] = version;
    } catch (const Error& error) {
      if (error.kind() == ErrorKind::unavailable) throw;
      const std::scoped_lock lock(mutex);
      errors.push_back(error);
    }
  });
}

std::string FolderSaver::save_file(const std::string& name) {
  // The listing may be minutes old by now.
  const Uri file{.path = folder_.source / name};
  const auto entry = this_machine_.stat(file.path);
  if (!entry) return {};

  const auto target = folder_.target.child(name);
  if (target.kind != Uri::Kind::local && !is_utf8(name)) {
    throw Error(ErrorKind::rejected, fmt::format("the name {} is not UTF-8, which a store requires", name));
  }
  store_.check_path(target.path);

  const auto source = source_in(this_machine_, file, *entry);
  const auto existing = entry->size > kMaxSmallFile ? stat_before_writing(store_, target.path) : std::nullopt;
  const bool is_there = existing && has_same_content(source, source_in(store_, target, *existing));
  if (!is_there) copy_file(source, store_, target.path);
  return entry->is_recently_written ? "" : entry->version;
}

void save_folders(const HelperContext& helper, const Transfers& transfers) { SavingHelper(helper, transfers).run(); }

}  // namespace train::local
