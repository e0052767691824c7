#include "backends/ffdl/client.hpp"

#include <fmt/format.h>

#include <utility>

#include "core/base/digest.hpp"
#include "core/base/redaction.hpp"
#include "core/http/url.hpp"

namespace train::ffdl {
namespace {

// A reply may hold storage keys, so an error shows only the fields that describe it, and never the body.
void require_success(const Response& response, std::string_view action) {
  if (response.ok()) return;

  const auto reply = response.json();
  auto reason =
      trim(fmt::format("{} {} {}", reply["error"].text(), reply["description"].text(), reply["message"].text()));
  if (reason.empty()) reason = "FfDL gave no reason";
  throw reply_error(response, action, reason, response.status == 401 ? "check DLAAS_USERNAME and DLAAS_PASSWORD" : "");
}

FormPart file_part(const std::string& name, const std::string& file_name, const std::string& content) {
  return {.name = name, .file_name = file_name, .content_type = "application/octet-stream", .content = content};
}

}  // namespace

Client::Client(const Server& server, HttpClient& http) : http_(http), base_url_(server.url) {
  register_secret(server.password);
  login_headers_["authorization"] = "Basic " + to_base64(server.user + ":" + server.password);
  // This header, not the one above, decides whose jobs FfDL shows.
  login_headers_["x-watson-userinfo"] = "bluemix-instance-id=" + server.user;
}

std::string Client::create_model(const std::string& manifest, const std::string& zip) {
  Request request{.method = "POST", .url = url_of("/v1/models"), .repeatable = false};
  request.form.push_back(file_part("manifest", "manifest.yml", manifest));
  request.form.push_back(file_part("model_definition", "model.zip", zip));

  const auto response = send(std::move(request));
  require_success(response, "cannot create the job");
  return response.json()["model_id"].text();
}

List Client::list_models() {
  const auto response = send({.url = url_of("/v1/models")});
  require_success(response, "cannot list the jobs");

  const auto reply = response.json();
  if (!reply.is_map()) {
    throw Error(ErrorKind::unavailable, "cannot list the jobs: the reply is not from FfDL", "check DLAAS_URL");
  }
  return reply["models"].items();
}

std::string Client::read_definition(const std::string& id) {
  const auto response = send({.url = url_of(fmt::format("/v1/models/{}/definition", url_encode(id)))});
  if (response.status == 404 || response.status == 410) return "";
  require_success(response, "cannot read the job's code");
  return response.body;
}

void Client::delete_model(const std::string& id) {
  const auto response = send({.method = "DELETE", .url = url_of("/v1/models/" + url_encode(id))});
  if (response.status != 404) require_success(response, "cannot delete the job");
}

std::optional<List> Client::read_log_lines(const std::string& id, std::int64_t first_line) {
  return read_log_page(id, {{"pos", std::to_string(first_line)}});
}

List Client::read_log_lines_after(const std::string& id, std::int64_t time, std::int64_t skip) {
  // Elasticsearch refuses a page that ends beyond the 10,000th result.
  constexpr std::int64_t kMaxSkip = 9000;
  if (skip > kMaxSkip) return {};
  return read_log_page(id, {{"since_time", std::to_string(time)}, {"pos", std::to_string(skip)}}).value_or(List());
}

// FfDL has other calls for logs, but they cannot resume.
std::optional<List> Client::read_log_page(const std::string& id, StringMap query) {
  query["pagesize"] = "1000";
  const auto response = send({.url = url_of(fmt::format("/v1/logs/{}/loglines", url_encode(id)), query)});
  if (response.status == 404) return std::nullopt;
  require_success(response, "cannot read the log");
  return response.json()["models"].items();
}

std::string Client::url_of(const std::string& path, StringMap query) const {
  query["version"] = "2017-02-13";
  return with_query(base_url_ + path, query);
}

Response Client::send(Request request) {
  request.headers.insert(login_headers_.begin(), login_headers_.end());
  return http_.send(request);
}

}  // namespace train::ffdl
