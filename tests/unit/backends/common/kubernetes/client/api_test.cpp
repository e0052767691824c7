#include "backends/common/kubernetes/client/api.hpp"

#include "unit/backends/common/kubernetes/mock_cluster.hpp"
#include "unit/support/testing.hpp"

namespace train::k8s::mock {
namespace {

Value page_of(const Strings& names, const std::string& next_token) {
  List items;
  for (const auto& name : names) items.emplace_back(Map{{"metadata", Map{{"name", name}}}});
  return Map{{"metadata", Map{{"continue", next_token}, {"resourceVersion", "7"}}}, {"items", items}};
}

Strings listed_names(Api& api) {
  Strings names;
  api.list(kPod, {{"labelSelector", "a=b"}}, [&](Value& pod) { names.push_back(name_of_object(pod)); });
  return names;
}

TEST_CASE("an API path has the kind's group, and the namespace if the kind has one") {
  const Cluster cluster;
  CHECK(cluster.api.path(kPod) == "/api/v1/namespaces/ns/pods");
  CHECK(cluster.api.path(kJob, "a/b") == "/apis/batch/v1/namespaces/ns/jobs/a%2Fb");
  CHECK(cluster.api.path(kNode, "n") == "/api/v1/nodes/n");
}

TEST_CASE("an object comes with its kind and without managedFields, and a missing one is nothing") {
  Cluster cluster;
  cluster.serve_object(kPod, yaml("metadata: {name: p, managedFields: [{manager: kubelet}]}"));

  CHECK(cluster.api.get(kPod, "p").value_or(Value()) == yaml("{metadata: {name: p}, kind: Pod}"));
  CHECK(!cluster.api.get(kPod, "other", true).has_value());
  CHECK(contains(cluster.transport.requests().back().headers.at("accept"), "as=PartialObjectMetadata"));
}

TEST_CASE("a Kubernetes list follows continue tokens and keeps its selector") {
  Cluster cluster;
  cluster.transport.reply_json(page_of({"a", "b"}, "t1"));
  cluster.transport.reply_json(page_of({"c"}, ""));

  CHECK(listed_names(cluster.api) == Strings{"a", "b", "c"});
  CHECK(query_of(cluster.transport.requests().at(1)) ==
        StringMap{{"continue", "t1"}, {"labelSelector", "a=b"}, {"limit", "250"}});
}

TEST_CASE("a list whose continue token expires starts again, and visits no object twice") {
  Cluster cluster;
  cluster.transport.reply_json(page_of({"a"}, "t1"));
  cluster.transport.reply(refusal_reply(410));
  cluster.transport.reply_json(page_of({"a", "b"}, ""));

  CHECK(listed_names(cluster.api) == Strings{"a", "b"});
  CHECK(!query_of(cluster.transport.requests().at(2)).contains("continue"));
}

TEST_CASE("a list that repeats its continue token is given up") {
  Cluster cluster;
  cluster.transport.reply_json(page_of({"a"}, "t1"));
  cluster.transport.reply_json(page_of({"a"}, "t1"));
  CHECK(refusal([&] { listed_names(cluster.api); }) == "the server's list of pods does not end");
}

TEST_CASE("a refusal by the API server says what was refused and what to do") {
  const std::vector<std::pair<Response, std::string>> rows{
      {refusal_reply(401, "Unauthorized"),
       "cannot list pods: Unauthorized (HTTP 401) | the credentials of context lab were not accepted; log in again"},
      {refusal_reply(403, "User x cannot list pods"),
       "cannot list pods: User x cannot list pods (HTTP 403) | `train doctor` lists the permissions that train needs"},
      {refusal_reply(403, "exceeded quota"), "cannot list pods: exceeded quota (HTTP 403)"},
      {refusal_reply(404, "namespaces ns not found"),
       "cannot list pods: namespaces ns not found (HTTP 404) | create the namespace, or choose another with "
       "--namespace"},
      {refusal_reply(410, "Gone"), "cannot list pods: Gone (HTTP 410)"},
      {{.status = 200, .body = "<html>"},
       "the server's reply is not from a Kubernetes API | check its address and any proxy"},
  };
  for (const auto& [reply, expected] : rows) {
    Cluster cluster;
    cluster.transport.reply(reply);
    CHECK(refusal([&] { listed_names(cluster.api); }) == expected);
  }
}

TEST_CASE("optional reads give nothing for 403 and 404, and throw for other refusals") {
  Cluster cluster;
  cluster.forbid(kNode);
  CHECK(!cluster.api.try_list(kNode, {}).has_value());
  CHECK(!cluster.api.try_list(kJobSet, {}).has_value());
  CHECK(!cluster.api.try_get("/api/v1/nodes").has_value());

  cluster.transport.reply(refusal_reply(400));
  CHECK_THROWS_AS(cluster.api.try_list(kNode, {}), ApiError);
}

TEST_CASE("a cluster serves a kind only if its API group lists it") {
  Cluster cluster;
  CHECK(!cluster.api.serves(kTfJob));

  const auto group = yaml("resources: [{name: tfjobs}]");
  cluster.transport.reply_json(group);
  cluster.transport.reply_json(group);
  CHECK(cluster.api.serves(kTfJob));
  CHECK(!cluster.api.serves(kJaxJob));
}

TEST_CASE("an object is created with strict validation, and a name that is taken is no error") {
  Cluster cluster;
  CHECK(cluster.api.create(kJob, job_object(kJob), true).has_value());
  CHECK(query_of(cluster.transport.requests().back()) ==
        StringMap{{"dryRun", "All"}, {"fieldManager", "train"}, {"fieldValidation", "Strict"}});

  cluster.transport.reply(refusal_reply(409));
  CHECK(!cluster.api.create(kJob, job_object(kJob)).has_value());
  CHECK(!query_of(cluster.transport.requests().back()).contains("dryRun"));
}

TEST_CASE("a patch and a delete name the uid, and leave a later object of the same name alone") {
  Cluster cluster;
  const auto job = job_object(kJob);
  const auto patch = [&] { cluster.api.patch(kJob, job, yaml("spec: {suspend: true}")); };
  const auto remove = [&] { cluster.api.remove(kJob, job); };

  cluster.transport.reply(refusal_reply(422, "metadata.uid: field is immutable"));
  CHECK(refusal(patch) == "no error");
  cluster.transport.reply(refusal_reply(409, "Precondition failed"));
  CHECK(refusal(remove) == "no error");
  CHECK(cluster.writes() ==
        Strings{R"(PATCH jobs/j {"spec":{"suspend":true},"metadata":{"uid":"job-uid"}})",
                R"(DELETE jobs/j {"propagationPolicy":"Background","preconditions":{"uid":"job-uid"}})"});
  CHECK(cluster.transport.requests().front().headers.at("content-type") == "application/merge-patch+json");

  cluster.transport.reply(refusal_reply(403));
  CHECK(refusal(patch) == "cannot change Job j: refused (HTTP 403)");
  cluster.transport.reply(refusal_reply(403));
  CHECK(refusal(remove) == "cannot delete Job j: refused (HTTP 403)");
}

TEST_CASE("each warning of the API server is shown once") {
  Cluster cluster;
  cluster.transport.reply({.status = 200, .headers = {{"warning", R"(299 - "v1 is \"old\"")"}}});
  cluster.transport.reply({.status = 200, .headers = {{"warning", "299 - \"v1 is \\\"old\\\"\"\n299 - \"root\""}}});
  cluster.api.send({.url = "/version"});
  cluster.api.send({.url = "/version"});

  CHECK(cluster.reporter.lines == Strings{"the cluster says: v1 is \"old\"", "the cluster says: root"});
}

}  // namespace
}  // namespace train::k8s::mock
