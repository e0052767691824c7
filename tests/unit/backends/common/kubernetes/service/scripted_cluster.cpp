#include "unit/backends/common/kubernetes/service/scripted_cluster.hpp"

#include <fmt/format.h>

#include "backends/registry.hpp"
#include "core/document/document.hpp"
#include "core/document/json.hpp"

namespace train {
namespace {

constexpr const char* kScriptedKubeconfig = R"(
current-context: test
contexts: [{{name: test, context: {{cluster: test, user: test, namespace: ns}}}}]
clusters: [{{name: test, cluster: {{server: "{}"}}}}]
users: [{{name: test, user: {{token: scripted-cluster-token}}}}]
)";

std::string api_root(const k8s::Kind& kind) {
  return fmt::format("/{}/{}", kind.api_version == "v1" ? "api" : "apis", kind.api_version);
}

std::string object_path(const k8s::Kind& kind, const std::string& name) {
  return fmt::format("{}{}/{}/{}", api_root(kind), kind.namespaced ? "/namespaces/ns" : "", kind.plural, name);
}

// What follows the API version and the namespace in a path: the resource, and perhaps an object's name.
Strings resource_and_name(const std::string& path) {
  const auto parts = split(replace_all(path, "/namespaces/ns/", "/"), "/");
  const int prefix_length = path.starts_with("/apis/") ? 4 : 3;
  if (std::ssize(parts) <= prefix_length) return {};
  return {parts.begin() + prefix_length, parts.end()};
}

std::string rbac_verb(const std::string& method, bool names_object) {
  if (method == "GET") return names_object ? "get" : "list";
  return method == "POST" ? "create" : lower(method);
}

Response json_reply(int status, const Value& body) { return {.status = status, .body = to_json(body)}; }

Response error_reply(int status, const std::string& message) { return json_reply(status, Map{{"message", message}}); }

}  // namespace

ScriptedCluster::ScriptedCluster(const std::string& backend, const SettingList& settings, const std::string& server)
    : server_(server) {
  sandbox_.write(".kube/config", fmt::format(kScriptedKubeconfig, server));
  const auto& chosen = find_backend(backend);
  session_ = std::make_unique<Session>(chosen, setting_values(chosen, settings), world.context);

  world.transport.otherwise([this](const SentRequest& request) { return handle(request); });
  install(k8s::kJob);
  answer("/api/v1/namespaces/ns", "{}");
}

void ScriptedCluster::install(const k8s::Kind& kind) {
  objects_[api_root(kind)].slot("resources").push(Map{{"name", kind.plural}});
}

void ScriptedCluster::add(const k8s::Kind& kind, const std::string& name, const std::string& yaml) {
  auto object = parse_document(yaml, "object");
  object.slot("metadata").set("name", name);
  objects_[object_path(kind, name)] = object;
}

void ScriptedCluster::answer(const std::string& path, const std::string& yaml) {
  objects_[path] = parse_document(yaml, "reply");
}

void ScriptedCluster::reject(const std::string& text, int status, const std::string& message) {
  rejections_[text] = error_reply(status, message);
}

PlannedJob ScriptedCluster::plan(const std::string& job_file) {
  return plan_job(*session_, spec_from_yaml(job_file), {.prepare = {.needs_secret_values = false}});
}

Value ScriptedCluster::stored(const k8s::Kind& kind, const std::string& name) const {
  const auto path = object_path(kind, name);
  return objects_.contains(path) ? objects_.at(path) : Value();
}

Response ScriptedCluster::handle(const SentRequest& request) {
  const auto [path, query] = cut(request.url.substr(server_.size()), "?");
  const auto target = resource_and_name(path);
  if (!target.empty()) {
    const auto verb = rbac_verb(request.method, target.size() > 1);
    if (forbidden_.contains(verb + " " + target[0])) {
      return error_reply(403, fmt::format(R"(User "me" cannot {} resource "{}")", verb, target[0]));
    }
  }
  for (const auto& [text, response] : rejections_) {
    if (contains(request.body, text)) return response;
  }

  if (request.method == "GET") return read(path);
  if (request.method == "DELETE") {
    writes_.push_back("delete " + target.back());
    objects_.erase(path);
    return json_reply(200, Map());
  }

  const auto body = parse_document(request.body, "request");
  if (body["kind"].text() == "SelfSubjectAccessReview") return review_access(body["spec"]["resourceAttributes"]);
  return create(path, body, contains(query, "dryRun=All"));
}

Response ScriptedCluster::read(const std::string& path) const {
  if (objects_.contains(path)) return json_reply(200, objects_.at(path));
  const bool is_list = resource_and_name(path).size() == 1;
  if (!is_list) return error_reply(404, "not found");

  List items;
  for (const auto& [other_path, object] : objects_) {
    if (other_path.starts_with(path + "/")) items.push_back(object);
  }
  return json_reply(200, Map{{"items", items}});
}

Response ScriptedCluster::create(const std::string& collection, Value object, bool dry_run) {
  const auto name = k8s::name_of_object(object);
  const auto path = collection + "/" + name;
  if (objects_.contains(path)) return error_reply(409, "already exists");

  writes_.push_back(fmt::format("{} {}/{}", dry_run ? "dry-run" : "create", object["kind"].text(), name));
  object.slot("metadata").set("uid", fmt::format("uid-{}", writes_.size()));
  if (on_create_) on_create_(object);
  if (!dry_run) objects_[path] = object;

  auto reply = json_reply(201, object);
  if (!warning_.empty()) reply.headers["warning"] = warning_;
  return reply;
}

Response ScriptedCluster::review_access(const Value& attributes) const {
  auto permission = attributes["verb"].text() + " " + attributes["resource"].text();
  if (!attributes["subresource"].empty()) permission += "/" + attributes["subresource"].text();
  return json_reply(201, Map{{"status", Map{{"allowed", !forbidden_.contains(permission)}}}});
}

}  // namespace train
