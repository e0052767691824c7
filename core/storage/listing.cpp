#include "core/storage/listing.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "core/base/error.hpp"
#include "core/base/text.hpp"
#include "core/os/paths.hpp"
#include "core/storage/folder_markers.hpp"
#include "core/storage/uri_traits.hpp"

namespace train {
namespace {

bool holds_anything(Store& store, const std::string& folder) {
  // Ends the listing at its first entry.
  struct Found : std::exception {};
  try {
    store.list(folder, /*recursive=*/false, [](const Entry&) { throw Found(); });
  } catch (const Found&) {
    return true;
  }
  return false;
}

// For a folder whose listing is empty.
bool is_empty_folder(Store& store, const Uri& uri) {
  const bool is_root = uri.kind != Uri::Kind::local && uri.path.empty();
  if (is_root || store.has_folder(uri.path)) return true;
  if (!uri.is_in_object_store()) return false;

  const auto marker = store.stat(uri.path + kHadoopFolderSuffix);
  return marker && marker->size == 0;
}

// The user may have permission to read or write a file, but not to ask about other names.
bool false_if_refused(const std::function<bool()>& ask) {
  try {
    return ask();
  } catch (const Error& error) {
    if (error.kind() != ErrorKind::rejected) throw;
    return false;
  }
}

// Why an entry of `folder` is not one of its files; "" if it is.
std::string reason_to_leave_out(const Uri& folder, const Entry& entry) {
  if (entry.is_folder) return {};

  const bool has_name_of_folder = entry.name.empty() || entry.name.ends_with('/');
  if (folder.is_in_object_store() && has_name_of_folder) {
    return fmt::format("it holds {}, but a name that ends in a slash is a folder's", format_size(entry.size));
  }
  return is_partial_name(base_name(entry.name)) ? "an unfinished file of another copy" : "";
}

}  // namespace

Location parse_destination(const std::string& text) {
  return {.uri = parse_uri(text), .ends_in_slash = cut_query(text).first.ends_with('/')};
}

Location parse_source(const std::string& text) {
  if (is_remote(text) || !path_exists(text)) return parse_destination(text);
  return {.uri = {.path = text}, .ends_in_slash = text.ends_with('/')};
}

bool is_in_cluster_volume(const std::string& location) {
  return lower(location).starts_with("pvc://") || lower(location).starts_with("slurm://");
}

bool is_existing_folder(Store& store, const Uri& uri) {
  if (uri.kind == Uri::Kind::local) return store.has_folder(uri.path);
  if (is_volume(uri)) return false_if_refused([&] { return store.has_folder(uri.path); });
  return false_if_refused([&] { return holds_anything(store, uri.path) || is_empty_folder(store, uri); });
}

std::optional<Entry> file_at(Stores& stores, const Location& location) {
  if (location.ends_in_slash) return std::nullopt;

  const auto& uri = location.uri;
  auto& store = stores.open(uri);
  std::optional<Entry> file;
  try {
    file = store.stat(uri.path);
  } catch (const Error& error) {
    // A permission for the files in a folder need not cover the folder's own name.
    if (error.kind() != ErrorKind::rejected || !is_existing_folder(store, uri)) throw;
  }
  if (!file || !uri.is_in_object_store()) return file;
  if (file->size == 0) return is_existing_folder(store, uri) ? std::nullopt : file;

  if (false_if_refused([&] { return holds_anything(store, uri.path); })) {
    stores.reporter().warn(
        fmt::format("{0} is both a file and a folder; using the file. For the folder, write {0}/", uri.text()));
  }
  return file;
}

std::vector<Entry> list_folder_at(Stores& stores, const Uri& folder, bool recursive) {
  auto& store = stores.open(folder);
  std::vector<Entry> listed;
  store.list(folder.path, recursive, [&](Entry entry) { listed.push_back(std::move(entry)); });

  if (listed.empty() && !false_if_refused([&] { return is_empty_folder(store, folder); })) {
    const auto kind = folder.kind == Uri::Kind::local ? ErrorKind::usage : ErrorKind::rejected;
    throw Error(kind, "there is nothing at " + folder.text(),
                contains(folder.path, "*") ? "wildcards are not supported; name the folder" : "");
  }
  if (folder.is_in_object_store()) listed = resolve_folder_markers(std::move(listed));

  std::vector<Entry> entries;
  for (auto& entry : listed) {
    const auto reason = reason_to_leave_out(folder, entry);
    if (!reason.empty()) {
      stores.reporter().warn(fmt::format("left out {}/{}: {}", trim_trailing(folder.text(), '/'), entry.name, reason));
    } else if (!recursive || !entry.is_folder) {
      entries.push_back(std::move(entry));
    }
  }
  std::ranges::stable_sort(entries, {}, &Entry::name);
  return entries;
}

std::vector<Entry> list_location(Stores& stores, const std::string& location, bool recursive) {
  const auto source = parse_source(location);
  const auto file = file_at(stores, source);
  if (file) return {*file};
  return list_folder_at(stores, source.uri, recursive);
}

}  // namespace train
