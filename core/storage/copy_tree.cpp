#include "core/storage/copy_tree.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <unordered_map>

#include "core/base/unicode.hpp"
#include "core/os/parallel.hpp"
#include "core/os/paths.hpp"
#include "core/storage/copy_file.hpp"

namespace train {
namespace {

bool names_folder(const std::string& location) { return cut_query(location).first.ends_with('/'); }

std::optional<Entry> file_at(Stores& stores, const std::string& location) {
  const auto uri = parse_uri(location);
  return names_folder(location) ? std::nullopt : stores.open(uri).stat(uri.path);
}

std::vector<Entry> list_folder_at(Stores& stores, const Uri& uri, bool recursive) {
  std::vector<Entry> entries;
  stores.open(uri).list(uri.path, recursive, [&](Entry entry) { entries.push_back(std::move(entry)); });
  const bool local = uri.kind == Uri::Kind::local;
  if (entries.empty() && (local ? !is_folder(uri.path) : !uri.path.empty())) {
    throw Error(local ? ErrorKind::usage : ErrorKind::rejected, "there is nothing at " + uri.text(),
                contains(uri.path, "*") ? "train takes no wildcards; name the folder" : "");
  }
  std::ranges::sort(entries, {}, &Entry::name);
  return entries;
}

// An object's name is anyone's text, and a folder may hold links to anywhere.
bool stays_inside(const Uri& folder, const std::string& name) {
  for (const auto& segment : split(name, "/")) {
    if (segment.empty() || segment == "." || segment == ".." || contains(segment, std::string_view("\0", 1)))
      return false;
  }
  if (folder.kind != Uri::Kind::local) return is_utf8(name);
  return !contains(name, "/") || path_below(real_path(folder.path), real_path(parent_path(folder.child(name).path)));
}

bool holds_anything(Store& store, const Uri& folder) {
  if (folder.kind == Uri::Kind::local) return is_folder(folder.path);
  // Ends the listing at its first entry.
  struct Found : std::exception {};
  try {
    store.list(folder.path, false, [](const Entry&) { throw Found(); });
  } catch (const Found&) {
    return true;
  } catch (const Error& error) {
    if (error.kind() != ErrorKind::rejected) throw;  // the right to write needs none to list
  }
  return false;
}

// A file gets its name by a rename, which would put it in the place of a link or a device.
std::string file_behind(const std::string& path) {
  const auto absolute = absolute_path(path);
  const bool is_stream =
      absolute.starts_with("/dev/std") || absolute.starts_with("/dev/fd/") || absolute.starts_with("/proc/");
  if (is_stream || (path_exists(path) && !is_regular_file(path)))
    throw usage_error(path + " is not a regular file", "copy to a file, and read that");
  return path_exists(path) ? real_path(path) : path;
}

struct Task {
  Entry entry;
  std::optional<Entry> present;
};

class Copier {
 public:
  // With `single`, `from` and `to` name the files themselves.
  Copier(Stores& stores, Uri from, Uri to, bool single, const std::function<void(const CopyProgress&)>& watch)
      : source_(stores.open(from)),
        target_(stores.open(to)),
        from_(std::move(from)),
        to_(std::move(to)),
        single_(single),
        watch_(watch) {}

  CopyProgress run(std::vector<Task> tasks) {
    for (const auto& task : tasks) progress_.total_bytes += task.entry.size;
    progress_.total_files = tasks.size();
    // Many small files at once, fewer middling ones, and a large one in parts: each way within the same memory.
    std::ranges::stable_sort(tasks, {}, [](const Task& task) { return threads_for(task); });
    for (auto first = tasks.begin(); first != tasks.end();) {
      const auto threads = threads_for(*first);
      const auto end = std::find_if(first, tasks.end(), [&](const Task& task) { return threads_for(task) != threads; });
      run_in_parallel(end - first, threads,
                      [&](std::size_t index) { copy(first[static_cast<std::ptrdiff_t>(index)]); });
      first = end;
    }
    return progress_;
  }

 private:
  static std::size_t threads_for(const Task& task) {
    return task.entry.size <= kMiB ? 12 : task.entry.size <= 8 * kMiB ? 4 : 1;
  }

  void report(const std::function<void()>& change) {
    const std::scoped_lock lock(mutex_);
    change();
    watch_(progress_);
  }

  void copy(const Task& task) {
    const auto name = single_ ? "" : task.entry.name;
    const auto source = source_in(source_, from_.child(name), task.entry);
    const auto destination = to_.child(name);
    if (task.present && has_same_content(source, source_in(target_, destination, *task.present))) {
      report([&] {
        ++progress_.skipped_files;
        progress_.skipped_bytes += task.entry.size;
      });
      return;
    }
    copy_file(source, target_, destination.path,
              [&](std::uint64_t bytes) { report([&] { progress_.copied_bytes += bytes; }); });
    report([&] { ++progress_.copied_files; });
  }

  Store& source_;
  Store& target_;
  Uri from_;
  Uri to_;
  bool single_;
  const std::function<void(const CopyProgress&)>& watch_;
  std::mutex mutex_;
  CopyProgress progress_;
};

}  // namespace

std::vector<Entry> list_location(Stores& stores, const std::string& location, bool recursive) {
  if (auto file = file_at(stores, location)) return {std::move(*file)};
  return list_folder_at(stores, parse_uri(location), recursive);
}

CopyProgress copy_tree(Stores& stores, const std::string& from, const std::string& to,
                       const std::function<void(const CopyProgress&)>& watch) {
  const auto source = parse_uri(from);
  auto target = parse_uri(to);
  auto& store = stores.open(target);
  const bool local = target.kind == Uri::Kind::local;
  if (auto file = file_at(stores, from)) {
    if (names_folder(to) || target.path.empty() || holds_anything(store, target)) {
      if (!stays_inside(target, file->name))
        throw usage_error(fmt::format("'{}' is no name for a file", file->name), "give the whole destination");
      target = target.child(file->name);
    } else if (local) {
      target.path = file_behind(target.path);
    }
    return Copier(stores, source, target, true, watch).run({{std::move(*file), store.stat(target.path)}});
  }

  if (!source.below(target).value_or("").empty()) throw usage_error("cannot copy a folder into itself");
  auto entries = list_folder_at(stores, source, true);
  if (store.stat(target.path)) throw usage_error(target.text() + " is a file, and cannot hold a folder's contents");
  std::unordered_map<std::string, Entry> present;
  if (local) make_folders(target.path);
  if (!local) store.list(target.path, true, [&](const Entry& entry) { present.emplace(entry.name, entry); });
  std::vector<Task> tasks;
  Strings refused;
  for (auto& entry : entries) {
    if (!stays_inside(target, entry.name)) {
      refused.push_back(entry.name);
      continue;
    }
    const auto twin = present.find(entry.name);
    auto there = local                   ? store.stat(target.child(entry.name).path)
                 : twin == present.end() ? std::nullopt
                                         : std::optional(twin->second);
    tasks.push_back({std::move(entry), std::move(there)});
  }
  const auto progress = Copier(stores, source, target, false, watch).run(std::move(tasks));
  if (refused.empty()) return progress;
  throw Error(ErrorKind::rejected,
              fmt::format("{} such as '{}' cannot stand under {}, and only the others were copied",
                          count_of(refused.size(), "name"), refused[0], target.text()),
              "a name may not lead outside the destination, and must be UTF-8 in a store");
}

}  // namespace train
