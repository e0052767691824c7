#include "core/storage/azure_account.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "core/base/digest.hpp"
#include "core/base/redaction.hpp"
#include "core/document/xml.hpp"
#include "core/http/paging.hpp"
#include "core/http/url.hpp"
#include "core/os/environment.hpp"
#include "core/os/paths.hpp"
#include "core/os/process.hpp"
#include "core/os/real_clock.hpp"
#include "core/storage/stores.hpp"

namespace train {
namespace {

constexpr const char* kVersion = "2021-12-02";
// Files takes tokens from this version on.
constexpr const char* kTokenVersion = "2022-11-02";

StringMap connection_string() {
  StringMap fields;
  for (const auto& pair : split(environment_or("AZURE_STORAGE_CONNECTION_STRING"), ";")) {
    if (const auto parts = split_once(pair, "=")) fields[lower(trim(parts->first))] = trim(parts->second);
  }
  return fields;
}

std::string sign(const std::string& key, const std::string& text) {
  const auto raw = from_base64(key);
  if (!raw) throw Error(ErrorKind::rejected, "the storage key is not base64", "copy it again from the account");
  return to_base64(hmac_sha256(*raw, text));
}

}  // namespace

std::string shared_key_text(const Request& request, const std::string& account) {
  auto headers = request.headers;
  if (!request.body.empty()) headers["content-length"] = std::to_string(request.body.size());
  Strings lines{request.method};
  for (const auto* name : {"content-encoding", "content-language", "content-length", "content-md5", "content-type",
                           "date", "if-modified-since", "if-match", "if-none-match", "if-unmodified-since", "range"}) {
    lines.push_back(lookup(headers, name));
  }
  for (const auto& [name, value] : headers) {
    if (name.starts_with("x-ms-")) lines.push_back(name + ":" + value);
  }
  const auto url = parse_url(request.url);
  lines.push_back("/" + account + url.path);
  for (const auto& [name, value] : decode_query(url.query)) lines.push_back(lower(name) + ":" + value);
  return join(lines, "\n");
}

AzureAccount::AzureAccount(HttpClient& http, const LoginOptions& options, Uri root, std::string endpoint)
    : http_(http), root_(std::move(root)) {
  read_environment();
  if (!endpoint.empty()) endpoint_ = std::move(endpoint);
  if (!root_.query.empty()) signature_ = root_.query;
  if (signature_.starts_with('?')) signature_.erase(0, 1);
  register_secret(key_);
  register_secret(lookup(decode_query(signature_), "sig"));
  if (key_.empty() && signature_.empty() && !login_.emplace(http, options, "https://storage.azure.com").has_source())
    login_.reset();
}

// Each source counts only for the account that it names, so that no key goes to another.
void AzureAccount::read_environment() {
  const std::string service = root_.kind == Uri::Kind::azure_files ? "file" : "blob";
  const auto fields = connection_string();
  const auto own_endpoint = trim_trailing(lookup(fields, service + "endpoint"), '/');
  endpoint_ = fmt::format("https://{}.{}.{}", root_.account, service, root_.suffix);
  if (fields.contains("accountname") ? fields.at("accountname") == root_.account
                                     : contains(own_endpoint + "/", "/" + root_.account + ".") ||
                                           contains(own_endpoint + "/", "/" + root_.account + "/")) {
    if (fields.contains("endpointsuffix"))
      endpoint_ = fmt::format("https://{}.{}.{}", root_.account, service, fields.at("endpointsuffix"));
    if (!own_endpoint.empty()) endpoint_ = own_endpoint;
    key_ = lookup(fields, "accountkey");
    signature_ = lookup(fields, "sharedaccesssignature");
  }
  for (const std::string prefix : {"AZURE_STORAGE_", "AZURE_BATCHAI_STORAGE_"}) {
    if (!key_.empty() || !signature_.empty() || environment_or(prefix + "ACCOUNT") != root_.account) continue;
    key_ = environment_or(prefix + "KEY");
    signature_ = key_.empty() ? environment_or(prefix + "SAS_TOKEN") : "";
  }
}

std::string AzureAccount::key() {
  if (!key_.empty()) return key_;
  const auto hint =
      "set AZURE_STORAGE_ACCOUNT and AZURE_STORAGE_KEY, or AZURE_STORAGE_CONNECTION_STRING, or run `az login`";
  if (!find_program("az"))
    throw Error(ErrorKind::rejected, "there is no key for the storage account " + root_.account, hint);
  auto key = ask_tool({"az", "storage", "account", "keys", "list", "--account-name", root_.account, "--query",
                       "[0].value", "--output", "tsv"},
                      hint);
  register_secret(key);
  return key;
}

void AzureAccount::authorize(Request& request) {
  auto& headers = request.headers;
  headers["x-ms-date"] = format_time(real_clock().now(), "%a, %d %b %Y %H:%M:%S GMT");
  headers["x-ms-version"] = login_ ? kTokenVersion : kVersion;
  if (login_) {
    if (root_.kind == Uri::Kind::azure_files) headers["x-ms-file-request-intent"] = "backup";
    login_->authorize(request);
  } else if (signature_.empty() && !key_.empty()) {
    auto proof = fmt::format("SharedKey {}:{}", root_.account, sign(key_, shared_key_text(request, root_.account)));
    headers["authorization"] = std::move(proof);
  }
}

bool AzureAccount::renew() { return login_ && login_->renew(); }

std::string AzureAccount::url_of(const std::string& path) const {
  return fmt::format("{}/{}{}{}{}{}", endpoint_, root_.container, path.empty() ? "" : "/", url_encode(path, "/"),
                     signature_.empty() ? "" : "?", signature_);
}

Response AzureAccount::send(const char* method, const std::string& path, const StringMap& query,
                            const StringMap& headers, std::string_view body, const std::vector<int>& allowed) {
  const Request request{method, with_query(url_of(path), query), headers, body};
  auto response = http_.send(request, this);
  if (response.ok() || std::ranges::count(allowed, response.status) > 0) return response;
  std::string hint;
  if (response.status == 401 || response.status == 403) {
    hint = login_ ? "the login needs a data role on the account, such as Storage Blob Data Contributor; or set "
                    "AZURE_STORAGE_CONNECTION_STRING"
                  : fmt::format(
                        "check the key or signature for the account {}, in AZURE_STORAGE_CONNECTION_STRING or "
                        "AZURE_STORAGE_ACCOUNT and AZURE_STORAGE_KEY",
                        root_.account);
  }
  throw reply_error(response,
                    fmt::format("cannot {} {}", request.method == "PUT" ? "write" : "read", root_.child(path).text()),
                    trim(lookup(response.headers, "x-ms-error-code") + " " +
                         split(parse_xml(response.body)["Message"].text(), "\n")[0]),
                    hint);
}

std::optional<Entry> AzureAccount::stat(const std::string& path) {
  if (path.empty()) return std::nullopt;
  const auto response = send("HEAD", path, {}, {}, {}, {404});
  const auto& headers = response.headers;
  if (!response.ok() || headers.contains("x-ms-meta-hdi_isfolder")) return std::nullopt;
  return Entry{base_name(path),
               static_cast<std::uint64_t>(to_integer(lookup(headers, "content-length")).value_or(0)),
               {from_base64(lookup(headers, "content-md5")).value_or("")},
               lookup(headers, "etag")};
}

std::string AzureAccount::read(const std::string& path, std::uint64_t offset, std::size_t size,
                               const StringMap& conditions) {
  auto headers = conditions;
  headers["x-ms-range"] = byte_range(offset, size);
  return ranged_body(send("GET", path, {}, headers), offset, size, root_.child(path).text());
}

void AzureAccount::list_pages(const std::string& path, StringMap query,
                              const std::function<void(const Value&)>& visit) {
  query["comp"] = "list";
  PageGuard pages(root_.text());
  do {
    // In a share, a missing folder is an error; a missing share stays one.
    const auto response = send("GET", path, query, {}, {}, path.empty() ? std::vector<int>() : std::vector{404});
    if (lookup(response.headers, "x-ms-error-code") == "ShareNotFound")
      throw reply_error(response, "cannot read " + root_.text(), "there is no such share");
    if (!response.ok()) return;
    const auto page = parse_xml(response.body);
    if (page.is_null())
      throw Error(ErrorKind::unavailable, fmt::format("the listing of {} cannot be read", root_.text()));
    visit(page);
    query["marker"] = pages.next(page["NextMarker"].text());
  } while (!query["marker"].empty());
}

std::string AzureAccount::signed_url(const std::string& path) {
  if (!signature_.empty()) return url_of(path);
  const bool file = root_.kind == Uri::Kind::azure_files;
  const auto expiry = format_time(real_clock().now() + std::chrono::days(7));
  const auto text = fmt::format("r\n\n{}\n/{}/{}/{}/{}\n\n\n\n{}{}", expiry, file ? "file" : "blob", root_.account,
                                root_.container, path, kVersion, file ? "\n\n\n\n\n" : "\nb\n\n\n\n\n\n\n");
  return with_query(
      url_of(path),
      {{"sp", "r"}, {"se", expiry}, {"sv", kVersion}, {"sr", file ? "f" : "b"}, {"sig", sign(key(), text)}});
}

}  // namespace train
