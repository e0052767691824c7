#include "backends/common/kubernetes/client/pod_streams.hpp"

#include "unit/support/scripted_socket.hpp"
#include "unit/support/testing.hpp"

namespace train::k8s {
namespace {

using namespace std::string_literals;

struct PodStreamFixture {
  RemoteCommand start(const PodCommand& command) {
    return {api, command, [this](std::string_view bytes) { output += bytes; }, [](std::string_view) {}};
  }

  ScriptedSocketServer server;
  FakeClock clock;
  Recorder reporter;
  Context context{server, clock, reporter};
  Api api{Access{.server = "https://cluster.test", .name_space = "ns"}, context};
  std::string output;
};

TEST_CASE_METHOD(PodStreamFixture, "a command in a pod gives its two streams and its exit code") {
  server.send_message("\1");
  server.send_message("\1out");
  server.send_message("\2err");
  server.send_message(
      "\3"
      R"({"status":"Failure","details":{"causes":[{"reason":"ExitCode","message":"7"}]}})");

  const auto result = run_in_pod(api, {.pod = "p", .container = "c", .command = {"echo", "a&b c"}});
  CHECK(result.exit_code == 7);
  CHECK(result.output == "out");
  CHECK(result.errors == "err");
  CHECK(server.request.url ==
        "https://cluster.test/api/v1/namespaces/ns/pods/p/exec"
        "?container=c&stderr=true&stdout=true&command=echo&command=a%26b%20c");
  CHECK(!server.request.repeatable);
}

TEST_CASE_METHOD(PodStreamFixture, "a command in a pod never succeeds without the server's word") {
  auto command = start({.pod = "p"});
  SECTION("the connection closes") {
    server.has_hung_up = true;
    CHECK(refusal([&] { command.pump(); }) == "the connection to the pod p closed before the command had ended");
  }
  SECTION("the command cannot start") {
    server.send_message(
        "\3"
        R"({"status":"Failure","message":"not found"})");
    CHECK(refusal([&] { command.pump(); }) == "cannot run a command in the pod p: not found");
  }
  CHECK(!command.exit_code().has_value());
}

TEST_CASE_METHOD(PodStreamFixture, "a command's input is closed only where the protocol can say so") {
  const bool is_new = GENERATE(true, false);
  server.reply.headers["sec-websocket-protocol"] = is_new ? "v5.channel.k8s.io" : "v4.channel.k8s.io";
  auto command = start({.pod = "p", .has_input = true});
  command.write("in");
  command.close_input();
  command.pump();

  CHECK(command.can_close_input() == is_new);
  CHECK(server.received_messages() == (is_new ? Strings{"\0in"s, "\xff\0"s} : Strings{"\0in"s}));
}

TEST_CASE_METHOD(PodStreamFixture, "a port's tunnel skips the number that starts each channel") {
  PortTunnel tunnel(api, "p", 6006, [this](std::string_view bytes) { output += bytes; });
  for (const auto& message : {"\0\x76\x17"s, "\1\x76\x17"s, "\0page"s, "\1refused"s}) server.send_message(message);
  tunnel.pump();

  CHECK(server.request.url.ends_with("/pods/p/portforward?ports=6006"));
  CHECK(output == "page");
  CHECK(tunnel.failure() == "refused");
}

}  // namespace
}  // namespace train::k8s
