#include "core/storage/uri.hpp"

#include <fmt/format.h>

#include "core/base/error.hpp"
#include "core/base/percent.hpp"
#include "core/base/text.hpp"
#include "core/os/paths.hpp"

namespace train {
namespace {

// From ACCOUNT.SERVICE.SUFFIX. Nothing for a host that is not Azure Storage.
std::optional<Uri> parse_azure_host(const std::string& host) {
  const auto [account, rest] = cut(lower(host), ".");
  const auto [service, suffix] = cut(rest, ".");
  const bool is_azure = contains({"core.windows.net", "core.usgovcloudapi.net", "core.chinacloudapi.cn"}, suffix);
  const bool is_storage = contains({"blob", "file", "dfs"}, service);
  if (!is_azure || !is_storage) return std::nullopt;

  return Uri{.kind = service == "file" ? Uri::Kind::azure_files : Uri::Kind::azure_blob,
             .account = account,
             .suffix = suffix,
             .data_lake = service == "dfs"};
}

std::optional<Uri> make_azure_uri(const std::string& host, const std::string& container,
                                  const std::string& encoded_path, const std::string& query) {
  auto uri = parse_azure_host(host);
  if (!uri) return std::nullopt;
  uri->container = container;
  uri->path = url_decode(encoded_path);
  uri->query = query;
  return uri;
}

// From HOST/CONTAINER/PATH?QUERY.
std::optional<Uri> parse_azure_url(const std::string& text) {
  const auto [address, query] = cut_query(text);
  const auto [host, location] = cut(address, "/");
  const auto [container, path] = cut(location, "/");
  return make_azure_uri(host, container, path, query);
}

// From CONTAINER@HOST/PATH?QUERY, as Hadoop writes it.
std::optional<Uri> parse_hadoop_url(const std::string& text) {
  const auto [address, query] = cut_query(text);
  const auto [authority, path] = cut(address, "/");
  const auto [container, host] = cut(authority, "@");
  return make_azure_uri(host, container, path, query);
}

// `rest` is what follows "://".
std::optional<Uri> parse_remote(const std::string& scheme, const std::string& rest) {
  const auto [name, path] = cut(rest, "/");
  if (scheme == "gs") return Uri{.kind = Uri::Kind::gcs, .container = name, .path = path};
  if (scheme == "s3") return Uri{.kind = Uri::Kind::s3, .container = name, .path = path};
  if (scheme == "pvc") return Uri{.kind = Uri::Kind::pvc, .container = name, .path = path};
  if (scheme == "nfs") return Uri{.kind = Uri::Kind::nfs, .account = name, .path = path};
  if (scheme == "slurm") return Uri{.kind = Uri::Kind::slurm, .container = name, .path = path};
  if (scheme == "https") return parse_azure_url(rest);
  if (contains({"wasb", "wasbs", "abfs", "abfss"}, scheme)) return parse_hadoop_url(rest);
  return std::nullopt;
}

// gs:/bucket and gs:bucket are valid local paths, but surely typos.
void check_for_missing_slash(std::string_view text) {
  const auto parts = split_once(text, ":");
  if (!parts) return;
  const auto& [scheme, rest] = *parts;
  if (lower(scheme) == "slurm") {
    throw usage_error(
        fmt::format("'{}' is missing slashes", text),
        fmt::format("write slurm:///PATH, or slurm://~/PATH in your home. For a local path, write ./{}", text));
  }
  if (!contains({"gs", "s3", "pvc", "nfs", "https", "wasb", "wasbs", "abfs", "abfss"}, lower(scheme))) return;

  const bool has_one_slash = rest.starts_with('/');
  throw usage_error(fmt::format("'{}' is missing {}", text, has_one_slash ? "a slash" : "two slashes"),
                    fmt::format("did you mean {}:{}{}? For a local path, write ./{}", scheme,
                                has_one_slash ? "/" : "//", rest, text));
}

// These names end up in host names and mount paths.
void check_storage_names(const Uri& uri, std::string_view text) {
  if (uri.kind == Uri::Kind::slurm) {
    if (uri.container.empty() || uri.container == "~") return;
    throw usage_error(fmt::format("'{}' is not a folder of the cluster", text),
                      "write slurm:///PATH, or slurm://~/PATH in your home folder");
  }
  const auto& name = uri.kind == Uri::Kind::nfs ? uri.account : uri.container;
  const bool name_is_valid = !name.empty() && is_alnum(name[0]) && only_alnum_or(name, "-_.");
  const bool account_is_valid = !uri.is_azure() || (!uri.account.empty() && only_alnum_or(uri.account, ""));
  if (name_is_valid && account_is_valid) return;
  throw usage_error(fmt::format("'{}' has no valid bucket, container, share or PVC name", text),
                    name.empty() ? "is a shell variable unset?" : "");
}

std::string without_outer_slashes(const std::string& path) {
  auto inner = trim_trailing(path, '/');
  inner.erase(0, inner.find_first_not_of('/'));
  return inner;
}

const char* azure_service_label(const Uri& uri) {
  if (uri.kind == Uri::Kind::azure_files) return "file";
  return uri.data_lake ? "dfs" : "blob";
}

bool starts_with_parameter(std::string_view text) {
  const auto equals = text.find('=');
  return equals != std::string_view::npos && equals > 0 && only_alnum_or(text.substr(0, equals), "-_");
}

}  // namespace

std::pair<std::string, std::string> cut_query(std::string_view url) {
  auto question_mark = url.find('?');
  while (question_mark != std::string_view::npos) {
    const auto query = url.substr(question_mark + 1);
    // Looking no further than the next "?" keeps a long row of them cheap.
    const auto candidate = query.substr(0, query.find('?'));
    if (starts_with_parameter(candidate)) return {std::string(url.substr(0, question_mark)), std::string(query)};
    question_mark = url.find('?', question_mark + 1);
  }
  return {std::string(url), ""};
}

bool is_remote(std::string_view location) { return contains(location, "://"); }

std::optional<Uri> try_parse_uri(std::string_view text) {
  if (!is_remote(text)) {
    check_for_missing_slash(text);
    return Uri{.path = std::string(text)};
  }

  const auto [written_scheme, rest] = cut(text, "://");
  const auto scheme = lower(written_scheme);
  if (scheme == "file" && rest.starts_with('/')) return Uri{.path = rest};

  auto uri = parse_remote(scheme, rest);
  if (!uri) return std::nullopt;
  uri->path = without_outer_slashes(uri->path);
  check_storage_names(*uri, text);
  return uri;
}

Uri parse_uri(std::string_view text) {
  auto uri = try_parse_uri(text);
  if (!uri) {
    throw usage_error(
        fmt::format("'{}' is not a storage location", text),
        "use a local path, gs://, s3://, pvc://, nfs://, slurm:///, or https://ACCOUNT.blob.core.windows.net/ or "
        ".file.core.windows.net/");
  }
  return std::move(*uri);
}

std::string Uri::text() const {
  const auto rest = path.empty() ? "" : "/" + path;
  switch (kind) {
    case Kind::local: return path;
    case Kind::pvc: return "pvc://" + container + rest;
    case Kind::nfs: return "nfs://" + account + rest;
    case Kind::slurm: return "slurm://" + container + (rest.empty() ? "/" : rest);
    case Kind::gcs: return "gs://" + container + rest;
    case Kind::s3: return "s3://" + container + rest;
    case Kind::azure_blob:
    case Kind::azure_files: break;
  }
  return fmt::format("https://{}.{}.{}/{}{}", account, azure_service_label(*this), suffix, container,
                     url_encode(rest, "/"));
}

Uri Uri::root() const {
  auto top = *this;
  top.path.clear();
  return top;
}

Uri Uri::child(const std::string& name) const {
  auto inner = *this;
  if (!name.empty()) inner.path = path.empty() ? name : trim_trailing(path, '/') + "/" + name;
  return inner;
}

std::optional<std::string> Uri::below(const Uri& other) const {
  const bool same_store = kind == other.kind && account == other.account && container == other.container;
  if (!same_store) return std::nullopt;
  if (kind == Kind::local) return path_below(absolute_path(path), absolute_path(other.path));

  if (path.empty()) return other.path;
  if (path == other.path) return "";
  if (!other.path.starts_with(path + "/")) return std::nullopt;
  return other.path.substr(path.size() + 1);
}

}  // namespace train
