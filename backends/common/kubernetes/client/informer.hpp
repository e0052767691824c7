#pragma once

#include <map>
#include <memory>
#include <string>

#include "backends/common/kubernetes/client/api.hpp"
#include "core/base/clock.hpp"
#include "core/base/lines.hpp"
#include "core/http/transport.hpp"

namespace train::k8s {

// A copy of some objects, kept current by a watch. Where watching is forbidden it lists them again and again.
class Informer {
 public:
  // With `optional`, objects that we may not list count as none.
  Informer(Api& api, StreamGroup& streams, const Kind& kind, StringMap selector, bool optional)
      : api_(api), streams_(streams), kind_(kind), selector_(std::move(selector)), optional_(optional) {}

  // Lists or reconnects as needed. Returns whether the objects have changed since the last call.
  bool advance();
  // Lists at once, for a view that is no older than this call.
  void refresh();
  [[nodiscard]] const std::map<std::string, Value>& objects() const { return objects_; }

 private:
  void take_event(std::string_view line);
  void close_stream();

  Api& api_;
  StreamGroup& streams_;
  Kind kind_;
  StringMap selector_;
  bool optional_;
  std::map<std::string, Value> objects_;
  // Empty when the next step is to list.
  std::string version_;
  bool changed_ = false;
  bool forbidden_ = false;
  int failures_ = 0;
  Deadline retry_;
  // A healthy watch is closed by the server before this.
  Deadline stale_;
  LineSplitter lines_{std::size_t{8} << 20U};
  std::unique_ptr<HttpStream> stream_;
};

}  // namespace train::k8s
