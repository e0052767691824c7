#pragma once

#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include "backends/common/kubernetes/client/api.hpp"
#include "core/base/clock.hpp"
#include "core/base/lines.hpp"
#include "core/http/transport.hpp"

namespace train::k8s {

// A local copy of some objects: it lists them once, and then applies the changes that a watch reports.
// For a user who has no permission to watch them, it polls, and now and then tries a watch again.
// https://kubernetes.io/docs/reference/using-api/api-concepts/#efficient-detection-of-changes
class Informer {
 public:
  // What to do when the user has no permission to list the objects.
  enum class IfForbidden { fail, assume_none };

  // `api` and `streams` must outlive this. Changes arrive while `streams` is pumped.
  Informer(Api& api, StreamGroup& streams, const Kind& kind, StringMap selector, IfForbidden if_forbidden);

  // Lists or reconnects as needed. Returns whether the objects may have changed since the last call.
  bool advance();
  // Lists now, for a view that is no older than this call.
  void refresh();
  // By name.
  [[nodiscard]] const std::map<std::string, Value>& objects() const { return objects_; }
  // The object whose deletion a watch reported last, as it then was. Null if there is none.
  [[nodiscard]] const Value& last_deleted() const { return last_deleted_; }
  // For a caller that needs every one of them.
  void on_deletion(std::function<void(const Value&)> listener) { on_deletion_ = std::move(listener); }

 private:
  // An event holds one whole object, and etcd keeps those far smaller than this.
  static constexpr std::size_t kMaxEventSize = 8 * kMiB;

  [[nodiscard]] bool must_list() const { return resource_version_.empty(); }
  [[nodiscard]] std::optional<std::string> selected_name() const;
  std::map<std::string, Value> read_objects();
  void start_polling();
  void open_watch();
  bool has_watch_stalled();
  void close_watch();
  void apply_event(std::string_view line);

  Api& api_;
  StreamGroup& streams_;
  Kind kind_;
  StringMap selector_;
  IfForbidden if_forbidden_;

  std::map<std::string, Value> objects_;
  Value last_deleted_;
  std::function<void(const Value&)> on_deletion_;
  bool changed_ = false;
  // Where the next watch resumes. Empty when changes may have been missed.
  std::string resource_version_;

  // Listing or watching was forbidden.
  bool polling_ = false;
  Deadline polling_ends_;
  int watches_without_event_ = 0;
  Deadline next_attempt_;
  // The server ends a healthy watch then, so one that also outlasts the grace period has lost its connection.
  Deadline watch_end_;
  std::optional<Deadline> grace_period_;
  LineSplitter events_{kMaxEventSize};
  std::unique_ptr<HttpStream> watch_;
};

}  // namespace train::k8s
