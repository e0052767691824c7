#include "backends/common/kubernetes/client/api.hpp"

#include <fmt/format.h>

#include <utility>

#include "core/document/json.hpp"
#include "core/http/url.hpp"

namespace train::k8s {
namespace {

constexpr int kPageSize = 250;
// Only there to stop a server whose pages never end.
constexpr int kMaxPages = 2000;

// The core group is under /api, and all others are under /apis.
std::string group_path(const Kind& kind) {
  return fmt::format("/{}/{}", kind.api_version == "v1" ? "api" : "apis", kind.api_version);
}

Value parse_object(const Response& response) {
  auto object = response.json();
  if (!object.is_map()) {
    throw Error(ErrorKind::unavailable, "the server's reply is not from a Kubernetes API",
                "check its address and any proxy");
  }
  return object;
}

// Without strict validation, the server drops a field that it does not know in silence.
StringMap write_options() { return {{"fieldManager", "train"}, {"fieldValidation", "Strict"}}; }

// The text of a Warning header, whose form is: CODE AGENT "TEXT". https://www.rfc-editor.org/rfc/rfc7234#section-5.5
std::optional<std::string> warning_text(const std::string& header) {
  const auto opening_quote = header.find('"');
  if (opening_quote == std::string::npos) return std::nullopt;

  const auto start = opening_quote + 1;
  const auto closing_quote = header.rfind('"');
  return replace_all(header.substr(start, closing_quote - start), "\\\"", "\"");
}

std::string refusal_hint(int status, const std::string& message, const Access& access) {
  if (status == 401) {
    return fmt::format("the credentials of context {} were not accepted; log in again", access.context);
  }
  // RBAC says 'User "x" cannot list resource ...'. Quotas and admission policies also answer 403, in other words.
  if (status == 403 && contains(message, " cannot ")) return "`train doctor` lists the permissions that train needs";
  if (status == 404 && message.starts_with("namespaces ")) {
    return "create the namespace, or choose another with --namespace";
  }
  if (contains(message, kRestrictedViolation)) return kRestrictedHint;
  return {};
}

}  // namespace

void normalize_object(Value& object, const Kind& kind) {
  object.slot("metadata").erase("managedFields");
  object.set("kind", kind.name);
}

Api::Api(Access access, Context& context)
    : access_(std::move(access)), context_(context), credentials_(access_, context) {}

std::string Api::path(const Kind& kind, const std::string& name) const {
  auto result = group_path(kind);
  if (kind.namespaced) result += "/namespaces/" + url_encode(access_.name_space);
  result += fmt::format("/{}", kind.plural);
  if (!name.empty()) result += "/" + url_encode(name);
  return result;
}

std::optional<Value> Api::get(const Kind& kind, const std::string& name, bool metadata_only) {
  Request request{.url = path(kind, name)};
  if (metadata_only) {
    request.headers["accept"] = "application/json;as=PartialObjectMetadata;g=meta.k8s.io;v=v1, application/json";
  }

  const auto response = send(request);
  if (response.status == 404) return std::nullopt;
  if (!response.ok()) throw error(response, fmt::format("read {} {}", kind.name, name));

  auto object = parse_object(response);
  normalize_object(object, kind);
  return object;
}

std::string Api::list(const Kind& kind, const StringMap& query, const std::function<void(Value&)>& visit,
                      Strings unwanted) {
  unwanted.emplace_back("managedFields");
  auto page_query = query;
  page_query["limit"] = std::to_string(kPageSize);
  std::set<std::string> visited;

  for (int pages = 0; pages < kMaxPages; ++pages) {
    auto response = send({.url = with_query(path(kind), page_query)});
    const bool token_expired = response.status == 410 && page_query.contains("continue");
    if (token_expired) {
      // Start again from the first page. `visited` keeps objects from coming twice.
      page_query.erase("continue");
      continue;
    }
    if (!response.ok()) throw error(response, fmt::format("list {}", kind.plural));

    response.body = prune_json(response.body, unwanted);
    auto page = parse_object(response);
    for (auto& object : page.slot("items").edit_items()) {
      const bool is_new = visited.insert(name_of_object(object)).second;
      if (!is_new) continue;
      normalize_object(object, kind);
      visit(object);
    }

    const auto& next_token = page["metadata"]["continue"].text();
    if (next_token.empty()) return page["metadata"]["resourceVersion"].text();
    if (next_token == lookup(page_query, "continue")) break;
    page_query["continue"] = next_token;
  }
  throw Error(ErrorKind::unavailable, fmt::format("the server's list of {} does not end", kind.plural));
}

// Retrying this POST is safe: the second one finds the name taken, and the caller then looks at what is there.
std::optional<Value> Api::create(const Kind& kind, const Value& object, bool dry_run) {
  auto options = write_options();
  if (dry_run) options["dryRun"] = "All";

  const auto response = send_json("POST", with_query(path(kind), options), object);
  if (response.status == 409) return std::nullopt;
  if (!response.ok()) throw error(response, fmt::format("create {} {}", kind.name, name_of_object(object)));
  return parse_object(response);
}

void Api::patch(const Kind& kind, const Value& object, Value changes) {
  // A uid cannot change, so the server refuses this patch for any other object of the same name.
  changes.slot("metadata").set("uid", uid_of(object));

  const auto& name = name_of_object(object);
  const auto response = send_json("PATCH", with_query(path(kind, name), write_options()), changes);
  const bool gone = response.status == 404;
  const bool replaced = contains(response.body, "metadata.uid") || contains(response.body, "UID in precondition");
  if (response.ok() || gone || replaced) return;
  throw error(response, fmt::format("change {} {}", kind.name, name));
}

void Api::remove(const Kind& kind, const Value& object) {
  // Without a propagation policy, deleting a Job leaves its pods behind.
  const Value options = Map{{"propagationPolicy", "Background"}, {"preconditions", Map{{"uid", uid_of(object)}}}};

  const auto& name = name_of_object(object);
  const auto response = send_json("DELETE", path(kind, name), options);
  const bool gone = response.status == 404;
  const bool replaced = response.status == 409;
  if (response.ok() || gone || replaced) return;
  throw error(response, fmt::format("delete {} {}", kind.name, name));
}

std::optional<List> Api::try_list(const Kind& kind, const StringMap& query) {
  List objects;
  try {
    list(kind, query, [&](Value& object) { objects.push_back(std::move(object)); });
  } catch (const ApiError& error) {
    if (!error.is_forbidden_or_missing()) throw;
    return std::nullopt;
  }
  return objects;
}

std::optional<Value> Api::try_get(const std::string& path) {
  const auto response = send({.url = path});
  if (response.status == 403 || response.status == 404) return std::nullopt;
  if (!response.ok()) throw error(response, "read " + path);
  return parse_object(response);
}

bool Api::serves(const Kind& kind) {
  const auto group = try_get(group_path(kind));
  if (!group) return false;
  return !(*group)["resources"].find("name", kind.plural).is_null();
}

Response Api::probe(const Kind& kind, const Value& object) {
  const auto body = to_json(object);
  Request request{.method = "POST",
                  .url = with_query(access_.server + path(kind), {{"dryRun", "All"}}),
                  .headers = {{"accept", "application/json"}, {"content-type", "application/json"}},
                  .body = body,
                  // A webhook that is down gives a 500, which is the answer rather than a reason to retry.
                  .repeatable = false};
  try {
    return context_.http.send(request, &credentials_);
  } catch (const ConnectionError& error) {
    if (error.stage() != ConnectionError::Stage::after_sending) throw;
  }

  // The connection broke, and a dry run is safe to repeat.
  request.repeatable = true;
  return context_.http.send(request, &credentials_);
}

Response Api::send(Request request) {
  request.url = access_.server + request.url;
  if (!request.headers.contains("accept")) request.headers["accept"] = "application/json, */*";

  auto response = context_.http.send(request, &credentials_);
  report_warnings(response);
  return response;
}

ApiError Api::error(const Response& response, std::string_view action) const {
  const auto message = response.json()["message"].text();
  const auto hint = refusal_hint(response.status, message, access_);
  return {reply_error(response, fmt::format("cannot {}", action), message, hint), response.status};
}

Request Api::authorized(const std::string& path, const StringMap& query) {
  Request request{.url = with_query(access_.server + path, query)};
  credentials_.authorize(request);
  return request;
}

Response Api::send_json(std::string_view method, const std::string& path, const Value& body) {
  const auto text = to_json(body);
  const char* content_type = method == "PATCH" ? "application/merge-patch+json" : "application/json";
  return send({.method = std::string(method), .url = path, .headers = {{"content-type", content_type}}, .body = text});
}

// The server warns about deprecated APIs and pod security, on every request that they apply to.
void Api::report_warnings(const Response& response) {
  const std::scoped_lock lock(warnings_mutex_);
  for (const auto& header : split(lookup(response.headers, "warning"), "\n")) {
    const auto text = warning_text(header);
    if (!text || reported_warnings_.contains(header)) continue;
    reported_warnings_.insert(header);
    const auto hint = contains(*text, kRestrictedViolation) ? fmt::format("\n{}", kRestrictedHint) : "";
    context_.reporter.warn("the cluster says: " + *text + hint);
  }
}

}  // namespace train::k8s
