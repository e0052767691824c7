#include "core/storage/azure_account.hpp"

#include <fmt/format.h>

#include <utility>

#include "core/base/digest.hpp"
#include "core/base/redaction.hpp"
#include "core/document/xml.hpp"
#include "core/http/byte_range.hpp"
#include "core/http/paging.hpp"
#include "core/http/url.hpp"
#include "core/os/paths.hpp"
#include "core/os/process.hpp"
#include "core/storage/azure_signing.hpp"

namespace train {

bool is_azure_folder_marker(const Response& response) {
  return lower(lookup(response.headers, "x-ms-meta-hdi_isfolder")) == "true" && content_length(response) == 0;
}

AzureAccount::AzureAccount(HttpClient& http, const LoginOptions& options, Uri root, std::string endpoint)
    : http_(http), root_(std::move(root)), credentials_(find_azure_credentials(root_)) {
  if (!endpoint.empty()) credentials_.endpoint = std::move(endpoint);

  if (credentials_.key.empty() && credentials_.sas.empty()) {
    const auto& login = login_.emplace(http, options, "https://storage.azure.com");
    if (!login.has_source()) login_.reset();
  }
}

std::string AzureAccount::key() const {
  if (!credentials_.key.empty()) return credentials_.key;

  const char* hint =
      "set AZURE_STORAGE_ACCOUNT and AZURE_STORAGE_KEY, or AZURE_STORAGE_CONNECTION_STRING, or run `az login`";
  if (!find_program("az")) {
    throw Error(ErrorKind::rejected, "there is no key for the storage account " + root_.account, hint);
  }
  auto key = ask_tool({"az", "storage", "account", "keys", "list", "--account-name", root_.account, "--query",
                       "[0].value", "--output", "tsv"},
                      hint);
  register_secret(key);
  return key;
}

void AzureAccount::authorize(Request& request) {
  auto& headers = request.headers;
  headers["x-ms-date"] = format_time(http_.clock().now(), "%a, %d %b %Y %H:%M:%S GMT");

  if (login_) {
    // Azure Files accepts a token only with the intent header, and for a share itself only from this version on.
    const bool is_share = root_.kind == Uri::Kind::azure_files;
    headers["x-ms-version"] = is_share ? "2024-11-04" : "2022-11-02";
    if (is_share) headers["x-ms-file-request-intent"] = "backup";
    login_->authorize(request);
    return;
  }

  headers["x-ms-version"] = kAzureStorageVersion;
  // A shared access signature is in the URL already.
  if (credentials_.sas.empty() && !credentials_.key.empty()) {
    const auto authorization = shared_key_authorization(request, root_.account, credentials_.key);
    headers["authorization"] = authorization;
  }
}

bool AzureAccount::renew() { return login_ && login_->renew(); }

std::string AzureAccount::url_of(const std::string& path) const {
  auto url = credentials_.endpoint + "/" + root_.container;
  if (!path.empty()) url += "/" + url_encode(path, "/");
  if (!credentials_.sas.empty()) url += "?" + credentials_.sas;
  return url;
}

Response AzureAccount::send(const StoreRequest& request) {
  auto response = http_.send({.method = request.method,
                              .url = with_query(url_of(request.path), request.query),
                              .headers = request.headers,
                              .body = request.body},
                             this);
  if (!request.accepts(response)) throw error_for(request, response);
  return response;
}

Response AzureAccount::post_to_service(const StringMap& query, std::string_view body) {
  return http_.send({.method = "POST",
                     .url = with_query(credentials_.endpoint + "/", query),
                     .headers = {{"content-type", "application/xml"}},
                     .body = body},
                    this);
}

Error AzureAccount::error_for(const StoreRequest& request, const Response& response) const {
  const auto action = fmt::format("cannot {} {}", request.verb(), root_.child(request.path).text());

  // The message's other lines are a request ID and a time.
  const auto message = cut(parse_xml(response.body)["Message"].text(), "\n").first;
  const auto reason = trim(lookup(response.headers, "x-ms-error-code") + " " + message);

  const bool access_denied = response.status == 401 || response.status == 403;
  return reply_error(response, action, reason, access_denied ? access_denied_hint(request) : "");
}

std::string AzureAccount::needed_role(const StoreRequest& request) const {
  if (root_.kind == Uri::Kind::azure_blob) return "a data role on the account, such as Storage Blob Data Contributor";
  if (lookup(request.query, "restype") == "share")
    return "a role that may create shares, such as Storage Account Contributor";
  return "a data role on the account, such as Storage File Data Privileged Contributor";
}

std::string AzureAccount::access_denied_hint(const StoreRequest& request) const {
  if (login_) return fmt::format("the login needs {}; or set AZURE_STORAGE_CONNECTION_STRING", needed_role(request));
  return fmt::format(
      "check the key or signature for the account {}, in AZURE_STORAGE_CONNECTION_STRING or "
      "AZURE_STORAGE_ACCOUNT and AZURE_STORAGE_KEY",
      root_.account);
}

std::optional<Entry> AzureAccount::stat(const std::string& path) {
  if (path.empty()) return std::nullopt;

  const auto response = send({.method = "HEAD", .path = path, .allowed_statuses = {404}});
  if (!response.ok() || is_azure_folder_marker(response)) return std::nullopt;

  return Entry{.name = base_name(path),
               .size = content_length(response),
               .checksum = {.digest = from_base64(lookup(response.headers, "content-md5")).value_or("")},
               .version = lookup(response.headers, "etag")};
}

std::string AzureAccount::read(const std::string& path, const std::string& version, std::uint64_t offset,
                               std::size_t size, StringMap headers) {
  headers["x-ms-range"] = byte_range(offset, size);
  auto response = send({.path = path, .headers = headers, .allowed_statuses = statuses_of_a_changed_file(version)});

  const auto name = root_.child(path).text();
  check_version(response, "etag", version, name);
  return ranged_body(std::move(response), offset, size, name);
}

void AzureAccount::list(const std::string& path, StringMap query,
                        const std::function<void(const AzureListItem&)>& visit) {
  StoreRequest request{.path = path, .query = std::move(query)};
  request.query["comp"] = "list";
  // A share answers 404 for a missing folder, which counts as empty. A missing share stays an error.
  if (!path.empty()) request.allowed_statuses.push_back(404);

  PageGuard pages(root_.text());
  while (true) {
    const auto response = send(request);
    if (lookup(response.headers, "x-ms-error-code") == "ShareNotFound") {
      throw reply_error(response, "cannot read " + root_.text(), "there is no such share");
    }
    if (!response.ok()) return;

    const auto page = parse_azure_listing(response.body);
    if (!page) throw Error(ErrorKind::unavailable, fmt::format("the listing of {} cannot be read", root_.text()));
    for (const auto& item : page->items) visit(item);

    if (page->next_marker.empty()) return;
    request.query["marker"] = pages.next(page->next_marker);
  }
}

std::string AzureAccount::presigned_url(const std::string& path) {
  if (!credentials_.sas.empty()) return url_of(path);

  const auto expiry = http_.clock().now() + std::chrono::days(7);
  return with_query(url_of(path), read_only_sas(root_.child(path), key(), expiry));
}

}  // namespace train
