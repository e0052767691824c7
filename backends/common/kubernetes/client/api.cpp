#include "backends/common/kubernetes/client/api.hpp"

#include <fmt/format.h>

#include <utility>

#include "core/document/json.hpp"
#include "core/http/url.hpp"

namespace train::k8s {
namespace {

std::string group_path(const Kind& kind) {
  return fmt::format("/{}/{}", kind.api_version == "v1" ? "api" : "apis", kind.api_version);
}

Value object_in(const Response& response) {
  auto object = response.json();
  if (!object.is_map())
    throw Error(ErrorKind::unavailable, "the server's reply is not from a Kubernetes API",
                "check its address and any proxy");
  return object;
}

StringMap write_options(bool dry_run = false) {
  StringMap options{{"fieldManager", "train"}, {"fieldValidation", "Strict"}};
  if (dry_run) options["dryRun"] = "All";
  return options;
}

}  // namespace

void tidy(Value& object, const Kind& kind) {
  object.slot("metadata").erase("managedFields");
  object.set("kind", kind.name);
}

std::string Api::path(const Kind& kind, const std::string& name) const {
  return fmt::format("{}{}/{}{}", group_path(kind),
                     kind.namespaced ? "/namespaces/" + url_encode(access_.name_space) : "", kind.plural,
                     name.empty() ? "" : "/" + url_encode(name));
}

Response Api::send(Request request) {
  request.url = access_.server + request.url;
  request.headers.insert({"accept", "application/json, */*"});
  auto response = http_.send(request, &credentials_);
  for (const auto& warning : split(lookup(response.headers, "warning"), "\n")) {
    const auto first = warning.find('"');
    if (first == std::string::npos || !warned_.insert(warning).second) continue;
    context_.reporter.warn("the cluster says: " +
                           replace_all(warning.substr(first + 1, warning.rfind('"') - first - 1), "\\\"", "\""));
  }
  return response;
}

Request Api::authorized(const std::string& path, const StringMap& query) {
  Request request{.url = with_query(access_.server + path, query)};
  credentials_.authorize(request);
  return request;
}

ApiError Api::error(const Response& response, std::string_view action) const {
  const auto message = response.json()["message"].text();
  std::string hint;
  if (response.status == 401) {
    hint = fmt::format("the credentials of context {} were not accepted; log in again", access_.context);
  } else if (response.status == 403 && contains(message, " cannot ")) {
    hint = "`train doctor` lists the rights that train needs";
  } else if (response.status == 404 && message.starts_with("namespaces ")) {
    hint = "create the namespace, or choose another with --namespace";
  }
  return {reply_error(response, fmt::format("cannot {}", action), message, hint), response.status};
}

std::optional<Value> Api::get(const Kind& kind, const std::string& name, bool metadata_only) {
  Request request{.url = path(kind, name)};
  if (metadata_only)
    request.headers["accept"] = "application/json;as=PartialObjectMetadata;g=meta.k8s.io;v=v1, application/json";
  const auto response = send(request);
  if (response.status == 404) return std::nullopt;
  if (!response.ok()) throw error(response, fmt::format("read {} {}", kind.name, name));
  auto object = object_in(response);
  tidy(object, kind);
  return object;
}

std::string Api::list(const Kind& kind, const StringMap& query, const std::function<void(Value&)>& visit,
                      Strings unwanted) {
  constexpr int kMostPages = 2000;
  unwanted.emplace_back("managedFields");
  auto page_query = query;
  page_query["limit"] = "250";
  std::set<std::string> seen;
  for (int pages = 0; pages < kMostPages; ++pages) {
    auto response = send({.url = with_query(path(kind), page_query)});
    if (response.status == 410 && page_query.erase("continue") > 0) continue;
    if (!response.ok()) throw error(response, fmt::format("list {}", kind.plural));
    response.body = prune_json(response.body, unwanted);
    auto page = object_in(response);
    for (auto& object : page.slot("items").edit_items()) {
      if (!seen.insert(name_of_object(object)).second) continue;
      tidy(object, kind);
      visit(object);
    }
    const auto& next = page["metadata"]["continue"].text();
    if (next.empty()) return page["metadata"]["resourceVersion"].text();
    if (std::exchange(page_query["continue"], next) == next) break;
  }
  throw Error(ErrorKind::unavailable, fmt::format("the server's list of {} does not end", kind.plural));
}

Response Api::write(const char* method, const std::string& path, const Value& body) {
  const auto text = to_json(body);
  const bool patch = std::string_view(method) == "PATCH";
  return send({.method = method,
               .url = path,
               .headers = {{"content-type", patch ? "application/merge-patch+json" : "application/json"}},
               .body = text});
}

// A repeated create is harmless: it finds the name taken, and the caller then looks at what is there.
std::optional<Value> Api::create(const Kind& kind, const Value& object, bool dry_run) {
  const auto response = write("POST", with_query(path(kind), write_options(dry_run)), object);
  if (response.status == 409) return std::nullopt;
  if (!response.ok()) throw error(response, fmt::format("create {} {}", kind.name, name_of_object(object)));
  return object_in(response);
}

void Api::patch(const Kind& kind, const Value& object, Value changes) {
  changes.slot("metadata").set("uid", uid_of(object));
  const auto response = write("PATCH", with_query(path(kind, name_of_object(object)), write_options()), changes);
  const bool replaced = contains(response.body, "metadata.uid") || contains(response.body, "UID in precondition");
  if (response.ok() || response.status == 404 || replaced) return;
  throw error(response, fmt::format("change {} {}", kind.name, name_of_object(object)));
}

void Api::remove(const Kind& kind, const Value& object) {
  const auto response =
      write("DELETE", path(kind, name_of_object(object)),
            Map{{"propagationPolicy", "Background"}, {"preconditions", Map{{"uid", uid_of(object)}}}});
  if (response.ok() || response.status == 404 || response.status == 409) return;
  throw error(response, fmt::format("delete {} {}", kind.name, name_of_object(object)));
}

std::optional<List> Api::try_list(const Kind& kind, const StringMap& query) {
  List objects;
  try {
    list(kind, query, [&](Value& object) { objects.push_back(std::move(object)); });
  } catch (const ApiError& error) {
    if (!error.hidden()) throw;
    return std::nullopt;
  }
  return objects;
}

std::optional<Value> Api::try_get(const std::string& path) {
  const auto response = send({.url = path});
  if (response.status == 403 || response.status == 404) return std::nullopt;
  if (!response.ok()) throw error(response, "read " + path);
  return object_in(response);
}

bool Api::serves(const Kind& kind) {
  const auto group = try_get(group_path(kind));
  return group && !(*group)["resources"].find("name", kind.plural).is_null();
}

}  // namespace train::k8s
