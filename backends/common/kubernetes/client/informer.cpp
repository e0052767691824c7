#include "backends/common/kubernetes/client/informer.hpp"

#include <algorithm>
#include <utility>

#include "core/document/json.hpp"

namespace train::k8s {
namespace {

// The server is asked to end a watch after this long, and is given the grace period to do so.
// That is the only way to tell a quiet watch from a dead one, and resuming costs the server little.
constexpr Seconds kWatchTimeout{25};
constexpr Seconds kWatchGracePeriod{5};

// Each watch in a row that ends early without an event adds a step to the pause before the next one.
constexpr Milliseconds kReconnectStep{100};
constexpr Milliseconds kMaxReconnectPause{2000};

constexpr Seconds kPollInterval{2};
// A refusal may pass: a Role is being replaced, or an API server has not yet read its permissions after a restart.
constexpr Seconds kPollingPeriod{30};

}  // namespace

Informer::Informer(Api& api, StreamGroup& streams, const Kind& kind, StringMap selector, IfForbidden if_forbidden)
    : api_(api), streams_(streams), kind_(kind), selector_(std::move(selector)), if_forbidden_(if_forbidden) {}

bool Informer::advance() {
  if (watch_) {
    const bool is_over = watch_->ended() || must_list() || has_watch_stalled();
    if (is_over) close_watch();
  }

  if (!watch_ && next_attempt_.passed()) {
    if (must_list() || polling_) {
      if (polling_ends_.passed()) polling_ = false;
      refresh();
    }
    if (!polling_) open_watch();
  }

  const bool changed = changed_;
  changed_ = false;
  return changed;
}

void Informer::refresh() {
  watch_.reset();
  resource_version_.clear();
  objects_ = read_objects();
  changed_ = true;
  if (polling_) next_attempt_ = Deadline(api_.context().clock, kPollInterval);
}

// The name, if the selector asks for one object by its name.
std::optional<std::string> Informer::selected_name() const {
  const auto parts = split_once(lookup(selector_, "fieldSelector"), "metadata.name=");
  if (!parts) return std::nullopt;
  return parts->second;
}

std::map<std::string, Value> Informer::read_objects() {
  std::map<std::string, Value> objects;
  try {
    resource_version_ = api_.list(kind_, selector_, [&](Value& object) {
      const auto name = name_of_object(object);
      objects[name] = std::move(object);
    });
  } catch (const ApiError& error) {
    if (error.status() != 403) throw;
    start_polling();

    const auto name = selected_name();
    if (name) {
      // Permission to get one object is enough to follow it.
      auto object = api_.get(kind_, *name);
      if (object) objects[*name] = std::move(*object);
    } else if (if_forbidden_ == IfForbidden::fail) {
      throw;
    }
  }
  return objects;
}

void Informer::start_polling() {
  polling_ = true;
  polling_ends_ = Deadline(api_.context().clock, kPollingPeriod);
}

void Informer::open_watch() {
  auto query = selector_;
  query["watch"] = "true";
  query["resourceVersion"] = resource_version_;
  // Bookmarks keep our resourceVersion from expiring while our own objects do not change.
  query["allowWatchBookmarks"] = "true";
  query["timeoutSeconds"] = std::to_string(kWatchTimeout.count());

  auto request = api_.authorized(api_.path(kind_), query);
  request.on_body = [this](std::string_view bytes) {
    events_.feed(bytes, [this](std::string_view line) { apply_event(line); });
  };

  // The last watch may have broken off in the middle of an event.
  events_.discard();
  watch_end_ = Deadline(api_.context().clock, kWatchTimeout);
  grace_period_.reset();
  watch_ = streams_.open(request);
}

bool Informer::has_watch_stalled() {
  if (!watch_end_.passed()) return false;
  // It starts only now, because events may have been waiting while this thread was blocked on its output.
  if (!grace_period_) grace_period_ = Deadline(api_.context().clock, kWatchGracePeriod);
  return grace_period_->passed();
}

void Informer::close_watch() {
  const auto response = watch_->response().value_or(Response());
  watch_.reset();

  if (response.status == 403) start_polling();
  // After any failure, list next: unlike a watch, a list retries, renews the login and reports an error that persists.
  if (!response.ok()) resource_version_.clear();

  const bool lasted_its_time = watch_end_.passed();
  if (lasted_its_time) watches_without_event_ = 0;
  const auto pause = std::min(kReconnectStep * watches_without_event_, kMaxReconnectPause);
  next_attempt_ = Deadline(api_.context().clock, pause);
  ++watches_without_event_;
}

// Each line is {"type": ADDED, MODIFIED, DELETED, BOOKMARK or ERROR, "object": {...}}.
void Informer::apply_event(std::string_view line) {
  if (must_list()) return;

  auto event = parse_json(line).value_or(Value());
  const auto type = event["type"].text();
  auto object = std::move(event.slot("object"));
  const auto version = object["metadata"]["resourceVersion"].text();

  // Most often the error is 410 Gone, because our resourceVersion has expired. A garbled line is a missed change too.
  if (type == "ERROR" || version.empty()) {
    resource_version_.clear();
    return;
  }
  resource_version_ = version;
  watches_without_event_ = 0;
  if (type == "BOOKMARK") return;

  const auto name = name_of_object(object);
  normalize_object(object, kind_);
  if (type == "DELETED") {
    objects_.erase(name);
    if (on_deletion_) on_deletion_(object);
    last_deleted_ = std::move(object);
  } else {
    objects_[name] = std::move(object);
  }
  changed_ = true;
}

}  // namespace train::k8s
