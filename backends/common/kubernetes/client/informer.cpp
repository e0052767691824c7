#include "backends/common/kubernetes/client/informer.hpp"

#include <algorithm>
#include <utility>

#include "core/document/json.hpp"
#include "core/os/real_clock.hpp"

namespace train::k8s {
namespace {

constexpr Seconds kWatchTime{240};

}  // namespace

void Informer::refresh() {
  stream_.reset();
  version_.clear();
  std::map<std::string, Value> fresh;
  try {
    version_ = api_.list(kind_, selector_, [&](Value& object) {
      const auto name = name_of_object(object);
      fresh[name] = std::move(object);
    });
  } catch (const ApiError& error) {
    if (error.status() != 403) throw;
    forbidden_ = true;
    // The right to get one object is enough to follow it.
    const auto name = split_once(lookup(selector_, "fieldSelector"), "metadata.name=");
    if (!name && !optional_) throw;
    if (auto object = name ? api_.get(kind_, name->second) : std::nullopt) fresh[name->second] = std::move(*object);
  }
  objects_ = std::move(fresh);
  changed_ = true;
  if (forbidden_) retry_ = Deadline(real_clock(), Seconds(2));
}

void Informer::take_event(std::string_view line) {
  if (version_.empty()) return;
  auto event = parse_json(line).value_or(Value());
  const auto type = event["type"].text();
  auto& object = event.slot("object");
  // An ERROR event, most often 410 for a version that has expired, leaves this empty.
  version_ = type == "ERROR" ? "" : object["metadata"]["resourceVersion"].text();
  if (version_.empty()) return;
  failures_ = 0;
  if (type == "BOOKMARK") return;
  changed_ = true;
  const auto name = name_of_object(object);
  if (type == "DELETED") {
    objects_.erase(name);
  } else {
    tidy(object, kind_);
    objects_[name] = std::move(object);
  }
}

void Informer::close_stream() {
  const auto response = stream_->response().value_or(Response());
  stream_.reset();
  forbidden_ = response.status == 403;
  // Listing retries, renews the login, and reports an error that lasts.
  if (!response.ok()) version_.clear();
  retry_ = Deadline(real_clock(), Milliseconds(std::min(2000, 100 * failures_++)));
}

bool Informer::advance() {
  if (stream_ && (stream_->ended() || version_.empty() || stale_.passed())) close_stream();
  if (!stream_ && retry_.passed()) {
    if (version_.empty() || forbidden_) refresh();
    if (!forbidden_) {
      auto query = selector_;
      query.insert({{"watch", "true"},
                    {"resourceVersion", version_},
                    {"allowWatchBookmarks", "true"},
                    {"timeoutSeconds", std::to_string(kWatchTime.count())}});
      auto request = api_.authorized(api_.path(kind_), query);
      request.on_body = [this](std::string_view bytes) {
        lines_.feed(bytes, [this](std::string_view line) { take_event(line); });
      };
      lines_.discard();
      stale_ = Deadline(real_clock(), kWatchTime + Seconds(30));
      stream_ = streams_.open(request);
    }
  }
  return std::exchange(changed_, false);
}

}  // namespace train::k8s
