#include "unit/simulation/api_server.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "core/http/url.hpp"
#include "unit/simulation/kubelet.hpp"

namespace train::simulation {
namespace {

// The server sends a bookmark about once a minute, to a client that allows it.
constexpr Seconds kBookmarkInterval{60};

std::string event_line(const std::string& type, const std::string& object) {
  return fmt::format(R"({{"type":"{}","object":{}}})", type, object) + "\n";
}

Reply not_found(const std::string& resource, const std::string& name) {
  return refusal_reply(404, fmt::format(R"({} "{}" not found)", resource, name));
}

// The launcher prints the value of a variable before the program starts.
std::vector<ReplicaStory> with_launchers_line(std::vector<ReplicaStory> replicas, const Value& job) {
  const auto& container = job["spec"]["template"]["spec"]["containers"].first();
  const auto& text = container["env"].find("name", "TRAIN_START_LINE")["value"].text();
  for (auto& replica : replicas) replica.lines.insert(replica.lines.begin(), {.time = replica.start, .text = text});
  return replicas;
}

}  // namespace

Reply ApiServer::handle(const Request& request) {
  const auto [path, query_text] = cut(request.url.substr(std::string_view(kAddress).size()), "?");
  const auto query = decode_query(query_text);
  if (path == "/version") return whole_reply(200, R"({"gitVersion":"v1.33.0"})");
  if (path == "/api/v1/namespaces/ns") return whole_reply(200, R"({"metadata":{"name":"ns"}})");
  if (!path.starts_with("/api/v1/") && !path.starts_with("/apis/batch/v1/")) {
    return whole_reply(404, "404 page not found");
  }

  // RESOURCE[/NAME[/log]]
  const auto parts = split(replace_all(cut(path, "/v1/").second, "namespaces/ns/", ""), "/");
  const auto& resource = parts[0];
  if (request.method == "POST") return create(resource, parse_json(request.body).value_or(Value()));
  if (request.method != "GET") {
    writes_.push_back(request.method + " " + join(parts, "/"));
    return refusal_reply(405, "no story has a place for this request");
  }

  if (parts.size() == 3) return log(parts[1], query);
  if (parts.size() == 2) return get(resource, parts[1]);
  return query.contains("watch") ? watch(resource, query) : list(resource);
}

Reply ApiServer::create(const std::string& resource, Value object) {
  const auto name = object["metadata"]["name"].text();
  if (objects_of(resource).contains(name)) return refusal_reply(409, name + " already exists");

  writes_.push_back(fmt::format("POST {}/{}", resource, name));
  object.slot("metadata").set("uid", fmt::format("uid-{}", writes_.size()));
  object.slot("metadata").set("creationTimestamp", format_time(clock_.now()));
  if (resource == "jobs") {
    job_ = object;
    add_change(history_, clock_.now(), "ADDED", object);
  } else {
    plain_objects_[resource][name] = to_json(object);
  }

  const bool lacks_config_map =
      contains(to_json(job_["spec"]), R"("configMap")") && !plain_objects_.contains("configmaps");
  if (!story_begin_ && !job_.is_null() && !lacks_config_map) {
    story_begin_ = clock_.now();
    add_story(history_, story_, job_, clock_.now());
    replicas_as_logged_ = with_launchers_line(story_.replicas, job_);
  }
  return whole_reply(201, objects_of(resource).at(name));
}

Reply ApiServer::get(const std::string& resource, const std::string& name) const {
  const auto objects = objects_of(resource);
  return objects.contains(name) ? whole_reply(200, objects.at(name)) : not_found(resource, name);
}

Reply ApiServer::list(const std::string& resource) const {
  Strings items;
  for (const auto& [name, object] : objects_of(resource)) items.push_back(object);
  return whole_reply(
      200, fmt::format(R"({{"metadata":{{"resourceVersion":"{}"}},"items":[{}]}})", version(), join(items, ",")));
}

Reply ApiServer::watch(const std::string& resource, const StringMap& query) const {
  auto next = static_cast<std::size_t>(to_integer(lookup(query, "resourceVersion")).value_or(0));
  const auto end = clock_.now() + Seconds(to_integer(lookup(query, "timeoutSeconds")).value_or(1800));
  const bool allows_bookmarks = lookup(query, "allowWatchBookmarks") == "true";
  auto next_bookmark = clock_.now() + kBookmarkInterval;

  return {.read = [=, this](std::string& bytes) mutable {
    const auto now = clock_.now();
    for (; next < history_.size() && history_[next].time <= std::min(now, end); ++next) {
      if (history_[next].resource == resource) bytes += event_line(history_[next].type, history_[next].object);
    }
    if (allows_bookmarks && now >= next_bookmark) {
      bytes += event_line("BOOKMARK", fmt::format(R"({{"metadata":{{"resourceVersion":"{}"}}}})", next));
      next_bookmark = now + kBookmarkInterval;
    }
    return now >= end;
  }};
}

Reply ApiServer::log(const std::string& pod, const StringMap& query) {
  if (!story_begin_ || !objects_of("pods").contains(pod)) return not_found("pods", pod);

  std::size_t rank = 0;
  while (pod_name(rank) != pod) ++rank;
  return serve_log(replicas_as_logged_[rank], *story_begin_, query, clock_, dice_);
}

std::size_t ApiServer::version() const {
  return std::ranges::upper_bound(history_, clock_.now(), {}, &Change::time) - history_.begin();
}

StringMap ApiServer::objects_of(const std::string& resource) const {
  if (plain_objects_.contains(resource)) return plain_objects_.at(resource);

  StringMap objects;
  const auto changes = version();
  for (std::size_t index = 0; index < changes; ++index) {
    const auto& change = history_[index];
    if (change.resource != resource) continue;
    if (change.type == "DELETED") {
      objects.erase(change.name);
    } else {
      objects[change.name] = change.object;
    }
  }
  return objects;
}

}  // namespace train::simulation
