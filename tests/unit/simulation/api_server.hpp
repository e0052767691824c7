#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "core/base/clock.hpp"
#include "core/http/message.hpp"
#include "unit/simulation/history.hpp"
#include "unit/simulation/reply.hpp"

namespace train::simulation {

// A Kubernetes API server without faults, whose one Job follows a Story. The namespace is "ns".
// https://kubernetes.io/docs/reference/using-api/api-concepts/
class ApiServer {
 public:
  static constexpr const char* kAddress = "https://cluster.test";

  // The arguments must outlive the server and its replies.
  ApiServer(const Story& story, const Clock& clock, Dice& dice) : story_(story), clock_(clock), dice_(dice) {}

  Reply handle(const Request& request);

  // Every change that it made for a client, as in "POST jobs/j".
  [[nodiscard]] const Strings& writes() const { return writes_; }

 private:
  Reply create(const std::string& resource, Value object);
  [[nodiscard]] Reply get(const std::string& resource, const std::string& name) const;
  [[nodiscard]] Reply list(const std::string& resource) const;
  [[nodiscard]] Reply watch(const std::string& resource, const StringMap& query) const;
  Reply log(const std::string& pod, const StringMap& query);

  // The newest resourceVersion, which is the number of changes that have happened.
  [[nodiscard]] std::size_t version() const;
  // As JSON, by name.
  [[nodiscard]] StringMap objects_of(const std::string& resource) const;

  const Story& story_;
  const Clock& clock_;
  Dice& dice_;
  Value job_;
  // Nothing until the Job exists, and the ConfigMap that its pods mount.
  std::optional<Time> story_begin_;
  History history_;
  std::vector<ReplicaStory> replicas_as_logged_;
  // By resource: the objects that nothing changes, such as Services.
  std::map<std::string, StringMap> plain_objects_;
  Strings writes_;
};

}  // namespace train::simulation
