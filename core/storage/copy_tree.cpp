#include "core/storage/copy_tree.hpp"

#include <fmt/format.h>

#include <unordered_map>
#include <utility>

#include "core/base/error.hpp"
#include "core/base/text.hpp"
#include "core/base/unicode.hpp"
#include "core/os/paths.hpp"
#include "core/storage/bulk_copier.hpp"
#include "core/storage/folder_markers.hpp"
#include "core/storage/listing.hpp"
#include "core/storage/overlap.hpp"
#include "core/storage/uri_traits.hpp"

namespace train {
namespace {

// Whether `name` can be written under `folder`, and would stay there. An object can have any name, such as "../x".
bool is_safe_name(const Uri& folder, const std::string& name) {
  if (name.find('\0') != std::string::npos) return false;
  for (const auto& segment : split(name, "/")) {
    if (segment.empty() || segment == "." || segment == "..") return false;
  }
  if (is_volume(folder)) return true;
  if (folder.kind != Uri::Kind::local) return is_utf8(name);
  if (!contains(name, "/")) return true;

  // A subfolder may be a symbolic link to anywhere.
  const auto real_parent = real_path(parent_path(folder.child(name).path));
  return path_below(real_path(folder.path), real_parent).has_value();
}

// A file gets its name by a rename, which would replace a symbolic link or a device in place of writing to it.
std::string resolve_local_target(const std::string& path) {
  const auto absolute = absolute_path(path);
  const bool is_stream =
      absolute.starts_with("/dev/std") || absolute.starts_with("/dev/fd/") || absolute.starts_with("/proc/");
  const bool exists = path_exists(path);
  if (is_stream || (exists && !is_file(path))) {
    throw usage_error(path + " is not a regular file", "copy to a file, and read that");
  }
  return exists ? real_path(path) : path;
}

// Where a single file called `name` goes when it is copied to `destination`.
Uri target_for_file(Store& store, const Location& destination, const std::string& name) {
  auto target = destination.uri;
  const bool is_folder_target = destination.ends_in_slash || target.path.empty() || is_existing_folder(store, target);
  if (is_folder_target) {
    if (!is_safe_name(target, name)) {
      throw usage_error(fmt::format("'{}' is not a valid file name", name), "add a file name to the destination");
    }
    return target.child(name);
  }

  if (target.kind == Uri::Kind::local) target.path = resolve_local_target(target.path);
  return target;
}

// In a store, one listing saves a request for each file.
FolderSurvey survey_target(Store& store, const Uri& target) {
  // A local folder may hold far more than is copied into it, and asking about one file is cheap.
  if (target.kind == Uri::Kind::local) return {};
  if (auto* bulk = store.bulk_copier()) return bulk->survey(target.path);

  FolderSurvey survey;
  try {
    store.list(target.path, /*recursive=*/true, [&](const Entry& entry) {
      if (!entry.is_folder) survey.files.push_back(entry);
    });
  } catch (const Error& error) {
    // Without permission to list, every file is sent.
    if (error.kind() != ErrorKind::rejected) throw;
  }
  return survey;
}

// Sets each task's `existing`. `listed` is from survey_target.
void find_existing_files(Store& store, const Uri& target, const std::vector<Entry>& listed,
                         std::vector<CopyTask>& tasks) {
  if (target.kind == Uri::Kind::local) {
    for (auto& task : tasks) task.existing = store.stat(target.child(task.relative_path).path);
    return;
  }

  std::unordered_map<std::string_view, const Entry*> by_name;
  for (const auto& entry : listed) by_name.emplace(entry.name, &entry);
  for (auto& task : tasks) {
    const auto found = by_name.find(task.relative_path);
    if (found != by_name.end()) task.existing = *found->second;
  }
}

// A source file may be a task's target only if that needs no write, as when an earlier run has done the task.
void protect_source_files(Stores& stores, const Uri& source, const Uri& target, Strings source_names,
                          std::vector<CopyTask>& tasks) {
  SourceFiles source_files(source, std::move(source_names));
  for (auto& task : tasks) {
    const auto from = source.child(task.relative_path);
    const auto to = target.child(task.relative_path);
    const auto replaced = source_files.replaced_by(to);
    if (!replaced) continue;

    task.is_already_there = is_same_remote_file(from, to) || target_is_up_to_date(stores, source, target, task);
    // Such a write goes either to another object after all, or puts the same bytes back.
    const bool may_replace_itself = to.kind != Uri::Kind::local && *replaced == task.relative_path;
    if (task.is_already_there || may_replace_itself) continue;

    throw usage_error(fmt::format("copying {} to {} would overwrite the source file {}, so nothing was copied",
                                  from.text(), to.text(), source.child(*replaced).text()),
                      "copy to a folder that does not overlap the source, and from there to " + target.text());
  }
}

// A file of the source that the destination cannot hold.
struct LeftOutFile {
  std::string name;
  Error reason;
};

// Throws if a file called `name` cannot be written under `target`.
void check_file_name(const Store& store, const Uri& target, const std::string& name, bool is_also_folder,
                     const Strings& links_out) {
  store.check_path(target.child(name).path);
  if (!is_safe_name(target, name)) {
    throw Error(ErrorKind::rejected, "a name cannot lead outside the destination, and must be UTF-8 in a store");
  }
  for (const auto& link : links_out) {
    if (!name.starts_with(link + "/")) continue;
    throw Error(ErrorKind::rejected,
                target.child(link).text() + " is a symbolic link that leads outside the destination");
  }
  if (is_also_folder && !target.is_in_object_store()) {
    throw Error(ErrorKind::rejected, "it is both a file and a folder", "copy the file by itself, to another name");
  }
}

std::string reason_with_hint(const Error& error) {
  return error.hint().empty() ? error.what() : fmt::format("{}; {}", error.what(), error.hint());
}

// `left_out` must not be empty.
Error report_left_out_files(const std::vector<LeftOutFile>& left_out, const Uri& target, Reporter& reporter) {
  // The error itself tells of the first.
  for (std::size_t index = 1; index < left_out.size(); ++index) {
    reporter.warn(fmt::format("left out '{}': {}", left_out[index].name, reason_with_hint(left_out[index].reason)));
  }

  const auto& [name, reason] = left_out.front();
  const auto names =
      left_out.size() == 1 ? fmt::format("'{}'", name) : fmt::format("{} names such as '{}'", left_out.size(), name);
  return {reason.kind(),
          fmt::format("{} cannot be written under {}, so only the other files were copied", names, target.text()),
          reason_with_hint(reason)};
}

void check_can_be_folder(Store& store, const Uri& target) {
  const auto file = stat_before_writing(store, target.path);
  if (!file) return;
  const bool is_marker = file->size == 0 && target.is_in_object_store() && is_existing_folder(store, target);
  if (!is_marker) throw usage_error(target.text() + " is a file, and cannot hold a folder's contents");
}

CopyProgress copy_folder(Stores& stores, const Uri& source, const Uri& target, const OnCopyProgress& on_progress,
                         const std::string& unwanted_folder) {
  const auto target_within_source = source.below(target);
  if (target_within_source && !target_within_source->empty()) throw usage_error("cannot copy a folder into itself");

  auto entries = list_folder_at(stores, source, /*recursive=*/true);
  if (!unwanted_folder.empty()) {
    std::erase_if(entries,
                  [prefix = unwanted_folder + "/"](const Entry& entry) { return entry.name.starts_with(prefix); });
  }
  auto& target_store = stores.open(target);
  check_can_be_folder(target_store, target);
  if (target.kind == Uri::Kind::local) make_folders(target.path);

  const auto survey = survey_target(target_store, target);
  const auto folders = folders_above(entries);
  Strings names;
  std::vector<CopyTask> tasks;
  std::vector<LeftOutFile> left_out;
  for (auto& entry : entries) {
    const auto name = entry.name;
    names.push_back(name);
    const bool is_also_folder = folders.contains(name);
    if (is_also_folder && target.is_in_object_store()) {
      stores.reporter().warn(source.child(name).text() +
                             " is both a file and a folder; copying both, though mounts and some stores show only one");
    }
    try {
      check_file_name(target_store, target, name, is_also_folder, survey.links_out);
      tasks.push_back({.relative_path = name, .source = std::move(entry)});
    } catch (const Error& error) {
      left_out.push_back({.name = name, .reason = error});
    }
  }
  find_existing_files(target_store, target, survey.files, tasks);
  protect_source_files(stores, source, target, std::move(names), tasks);

  const auto progress = run_copy_tasks(stores, source, target, tasks, on_progress);
  if (!left_out.empty()) throw report_left_out_files(left_out, target, stores.reporter());
  return progress;
}

}  // namespace

CopyProgress copy_tree(Stores& stores, const std::string& from, const std::string& to,
                       const OnCopyProgress& on_progress, const std::string& unwanted_folder) {
  const auto source = parse_source(from);
  const auto destination = parse_destination(to);
  auto& target_store = stores.open(destination.uri);
  expect_writes(target_store);

  const auto file = file_at(stores, source);
  if (!file) return copy_folder(stores, source.uri, destination.uri, on_progress, unwanted_folder);

  const auto target = target_for_file(target_store, destination, file->name);
  const CopyTask task{.source = *file,
                      .existing = stat_before_writing(target_store, target.path),
                      .is_already_there = is_same_remote_file(source.uri, target)};
  return run_copy_tasks(stores, source.uri, target, {task}, on_progress);
}

}  // namespace train
