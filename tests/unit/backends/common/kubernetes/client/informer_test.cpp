#include "backends/common/kubernetes/client/informer.hpp"

#include "unit/backends/common/kubernetes/mock_cluster.hpp"
#include "unit/support/testing.hpp"

namespace train::k8s::mock {
namespace {

// An informer on pods that has listed j-0 and is watching.
struct WatchedPods : Cluster {
  WatchedPods() {
    serve(kPod, {running_pod(0)});
    informer.advance();
  }
  bool step() {
    streams->pump({});
    return informer.advance();
  }
  [[nodiscard]] Strings names() const {
    Strings found;
    for (const auto& [name, pod] : informer.objects()) found.push_back(name);
    return found;
  }

  std::unique_ptr<StreamGroup> streams = transport.make_stream_group();
  Informer informer{api, *streams, kPod, {{"labelSelector", "a=b"}}, Informer::IfForbidden::fail};
};

TEST_CASE_METHOD(WatchedPods, "an informer lists, and then watches from the list's resourceVersion") {
  CHECK(names() == Strings{"j-0"});
  CHECK(query_of(stream("pods").request) == StringMap{{"allowWatchBookmarks", "true"},
                                                      {"labelSelector", "a=b"},
                                                      {"resourceVersion", "10"},
                                                      {"timeoutSeconds", "25"},
                                                      {"watch", "true"}});
  CHECK(!step());
}

TEST_CASE_METHOD(WatchedPods, "an informer applies each event once its line is whole") {
  const auto added = watch_event("ADDED", starting_pod(1));
  stream("pods").pending_bytes = added.substr(0, 30);
  CHECK(!step());

  stream("pods").pending_bytes =
      added.substr(30) + watch_event("MODIFIED", running_pod(1)) + watch_event("DELETED", running_pod(0));
  CHECK(step());
  CHECK(names() == Strings{"j-1"});
  CHECK(informer.objects().at("j-1")["status"]["phase"].text() == "Running");
}

TEST_CASE_METHOD(WatchedPods, "a watch that ends normally is resumed from the last bookmark, without a list") {
  stream("pods").pending_bytes = watch_event("BOOKMARK", {}, "42") + R"({"type": "ADD)";
  end_stream(stream("pods"), 200);
  CHECK(!step());
  CHECK(query_of(stream("pods").request).at("resourceVersion") == "42");

  stream("pods").pending_bytes = watch_event("ADDED", running_pod(1));
  CHECK(step());
  CHECK(names() == Strings{"j-0", "j-1"});
  CHECK(count_lists(kPod) == 1);
}

TEST_CASE_METHOD(WatchedPods, "an informer lists again whenever it may have missed a change") {
  auto& watch = stream("pods");
  SECTION("410 as an event") {
    watch.pending_bytes = R"({"type":"ERROR","object":{"kind":"Status","code":410}})"
                          "\n";
  }
  SECTION("410 as the reply") { end_stream(watch, 410); }
  SECTION("a broken connection") { end_stream(watch, 0); }
  SECTION("a garbled event") { watch.pending_bytes = "<html>\n"; }
  SECTION("a watch that the server should have ended") {
    clock.advance(Seconds(25));
    step();
    clock.advance(Seconds(5));
  }
  serve(kPod, {running_pod(1)});

  CHECK(step());
  CHECK(names() == Strings{"j-1"});
  CHECK(watch.closed);
  CHECK(!stream("pods").closed);
}

TEST_CASE_METHOD(WatchedPods, "watches that keep ending without an event are reopened after a pause") {
  for (int round = 0; round < 2; ++round) {
    end_stream(stream("pods"), 200);
    step();
  }
  CHECK(transport.streams().size() == 2);

  clock.advance(Milliseconds(100));
  step();
  CHECK(transport.streams().size() == 3);
}

TEST_CASE_METHOD(WatchedPods, "without permission to watch, an informer lists every two seconds") {
  end_stream(stream("pods"), 403);
  step();
  serve(kPod, {running_pod(1)});

  clock.advance(Milliseconds(1999));
  CHECK(!step());
  clock.advance(Milliseconds(1));
  CHECK(step());
  CHECK(names() == Strings{"j-1"});
  CHECK(transport.streams().size() == 1);
}

TEST_CASE_METHOD(WatchedPods, "an informer that was refused a watch tries one again after half a minute") {
  end_stream(stream("pods"), 403);
  step();
  clock.advance(Seconds(30));
  step();
  CHECK(transport.streams().size() == 2);

  const auto lists = count_lists(kPod);
  clock.advance(Seconds(60));
  step();
  CHECK(count_lists(kPod) == lists);
}

TEST_CASE("without permission to list, an informer gets its one object, assumes none, or fails") {
  Cluster cluster;
  cluster.forbid(kPod);
  cluster.serve_object(kPod, running_pod(0));
  const auto streams = cluster.transport.make_stream_group();
  const auto count_objects = [&](const StringMap& selector, Informer::IfForbidden if_forbidden) {
    Informer informer(cluster.api, *streams, kPod, selector, if_forbidden);
    informer.advance();
    return informer.objects().size();
  };

  CHECK(count_objects({{"fieldSelector", "metadata.name=j-0"}}, Informer::IfForbidden::fail) == 1);
  CHECK(count_objects({}, Informer::IfForbidden::assume_none) == 0);
  CHECK(refusal([&] { count_objects({}, Informer::IfForbidden::fail); }) == "cannot list pods: refused (HTTP 403)");
  CHECK(cluster.transport.streams().empty());
}

TEST_CASE_METHOD(WatchedPods, "quiet watches that last their time are reopened at once, without a list") {
  for (int round = 0; round < 5; ++round) {
    clock.advance(Seconds(25));
    end_stream(stream("pods"), 200);
    step();
  }
  CHECK(transport.streams().size() == 6);
  CHECK(count_lists(kPod) == 1);
}

TEST_CASE_METHOD(WatchedPods, "a watch is not taken for dead because nobody was reading it") {
  clock.advance(Seconds(600));
  step();
  CHECK(transport.streams().size() == 1);
  CHECK(!stream("pods").closed);
}

}  // namespace
}  // namespace train::k8s::mock
