#include "core/storage/uri.hpp"

#include <fmt/format.h>

#include "core/base/error.hpp"
#include "core/base/percent.hpp"
#include "core/os/paths.hpp"

namespace train {
namespace {

using Kind = Uri::Kind;

// From ACCOUNT.SERVICE.SUFFIX.
std::optional<Uri> azure_account(const std::string& host) {
  const auto [account, rest] = cut(lower(host), ".");
  const auto [service, suffix] = cut(rest, ".");
  const bool known = contains({"core.windows.net", "core.usgovcloudapi.net", "core.chinacloudapi.cn"}, suffix);
  if (!known || !contains({"blob", "file", "dfs"}, service)) return std::nullopt;
  return Uri{.kind = service == "file" ? Kind::azure_files : Kind::azure_blob,
             .account = account,
             .suffix = suffix,
             .data_lake = service == "dfs"};
}

std::optional<Uri> split_uri(const std::string& scheme, const std::string& rest) {
  const auto [authority, path] = cut(rest, "/");
  if (scheme == "gs" || scheme == "s3" || scheme == "pvc") {
    return Uri{.kind = scheme == "gs"   ? Kind::gcs
                       : scheme == "s3" ? Kind::s3
                                        : Kind::claim,
               .container = authority,
               .path = path};
  }
  if (scheme == "nfs") return Uri{.kind = Kind::nfs, .account = authority, .path = path};
  const auto [address, query] = cut_query(rest);
  const auto [host, location] = cut(address, "/");
  const bool hadoop = contains({"wasb", "wasbs", "abfs", "abfss"}, scheme);
  auto uri = hadoop ? azure_account(cut(host, "@").second) : scheme == "https" ? azure_account(host) : std::nullopt;
  if (!uri) return std::nullopt;
  uri->container = hadoop ? cut(host, "@").first : cut(location, "/").first;
  uri->path = url_decode(hadoop ? location : cut(location, "/").second);
  uri->query = query;
  return uri;
}

}  // namespace

std::pair<std::string, std::string> cut_query(std::string_view url) {
  for (auto mark = url.find('?'); mark != std::string_view::npos; mark = url.find('?', mark + 1)) {
    const auto query = url.substr(mark + 1);
    const auto name = query.substr(0, query.find_first_of("=?"));
    if (query.substr(name.size()).starts_with('=') && !name.empty() && only_alnum_or(name, "-_"))
      return {std::string(url.substr(0, mark)), std::string(query)};
  }
  return {std::string(url), ""};
}

bool is_remote(std::string_view location) { return contains(location, "://"); }

std::optional<Uri> try_parse_uri(std::string_view text) {
  if (const auto [scheme, rest] = cut(text, ":/");
      !is_remote(text) && !rest.empty() && contains({"gs", "s3", "pvc", "https"}, scheme)) {
    throw usage_error(fmt::format("'{}' lacks a slash", text), fmt::format("did you mean {}://{}?", scheme, rest));
  }
  if (!is_remote(text)) return Uri{.path = std::string(text)};
  const auto [scheme, rest] = cut(text, "://");
  if (lower(scheme) == "file" && rest.starts_with('/')) return Uri{.path = rest};
  auto uri = split_uri(lower(scheme), rest);
  if (!uri) return std::nullopt;
  uri->path = trim_trailing(uri->path, '/');
  uri->path.erase(0, uri->path.find_first_not_of('/'));
  const auto& name = uri->kind == Kind::nfs ? uri->account : uri->container;
  if (name.empty() || !is_alnum(name[0]) || !only_alnum_or(name, "-_.") ||
      (uri->is_azure() && (uri->account.empty() || !only_alnum_or(uri->account, "")))) {
    throw usage_error(fmt::format("'{}' names no valid bucket, container, share or claim", text),
                      name.empty() ? "is a shell variable unset?" : "");
  }
  return uri;
}

Uri parse_uri(std::string_view text) {
  if (auto uri = try_parse_uri(text)) return std::move(*uri);
  throw usage_error(fmt::format("'{}' is not a place in storage", text),
                    "give a local path, gs://, s3://, pvc://, nfs://, or https://ACCOUNT.blob.core.windows.net/ or "
                    ".file.core.windows.net/");
}

std::string Uri::text() const {
  const auto rest = path.empty() ? "" : "/" + path;
  switch (kind) {
    case Kind::local: return path;
    case Kind::claim: return "pvc://" + container + rest;
    case Kind::nfs: return "nfs://" + account + rest;
    case Kind::gcs: return "gs://" + container + rest;
    case Kind::s3: return "s3://" + container + rest;
    default:
      return fmt::format("https://{}.{}.{}/{}{}", account,
                         kind == Kind::azure_files ? "file"
                         : data_lake               ? "dfs"
                                                   : "blob",
                         suffix, container, url_encode(rest, "/"));
  }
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
  if (kind != other.kind || account != other.account || container != other.container) return std::nullopt;
  if (kind == Kind::local) return path_below(absolute_path(path), absolute_path(other.path));
  if (path.empty() || path == other.path) return other.path.substr(path.size());
  return other.path.starts_with(path + "/") ? std::optional(other.path.substr(path.size() + 1)) : std::nullopt;
}

}  // namespace train
