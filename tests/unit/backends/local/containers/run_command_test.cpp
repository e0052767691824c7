#include "backends/local/containers/run_command.hpp"

#include "unit/support/testing.hpp"

namespace train::local {

TEST_CASE("each engine is asked for the GPUs in its own way") {
  const Container container{.image = "img", .has_gpus = true};
  CHECK(contains(run_command({.program = "docker"}, container), "--gpus=all"));
  CHECK(contains(run_command({.program = "docker", .is_podman = true}, container), "--device=nvidia.com/gpu=all"));
  CHECK_FALSE(contains(run_command({.program = "docker"}, {.image = "img"}), "--gpus=all"));
}

TEST_CASE("only a variable that the engine would read itself has its value on the command line") {
  const Container container{.image = "-img", .variables = {{"TOKEN", "hunter2"}, {"DOCKER_HOST", "x"}, {"PATH", "/b"}}};
  const auto words = run_command({.program = "docker"}, container);
  CHECK(contains(words, "--env=TOKEN"));
  CHECK(contains(words, "--env=DOCKER_HOST=x"));
  CHECK(contains(words, "--env=PATH=/b"));
  CHECK_FALSE(contains(join(words, " "), "hunter2"));
  CHECK(Strings(words.end() - 2, words.end()) == Strings{"--", "-img"});
}

TEST_CASE("Podman is told not to add this machine's proxy variables") {
  CHECK(contains(run_command({.program = "podman", .is_podman = true}, {}), "--http-proxy=false"));
  CHECK_FALSE(contains(run_command({.program = "docker"}, {}), "--http-proxy=false"));
}

TEST_CASE("a mount's path cannot add an option to it") {
  const Container container{.binds = {{.source = "/a,\"b\"", .path = "/data", .read_only = true}}};
  CHECK(contains(run_command({}, container), R"(--mount=type=bind,"source=/a,""b""",target=/data,readonly)"));
}

TEST_CASE("an engine's info tells what it is, and whether it runs without root") {
  const auto docker = describe_engine("docker", "Server:\n Security Options:\n  seccomp\n  rootless\n  cgroupns\n");
  CHECK(docker.is_rootless);
  CHECK_FALSE(docker.is_podman);
  const auto podman = describe_engine("docker", "host:\n  buildahVersion: 1.28.2\n  security:\n    rootless: false\n");
  CHECK(podman.is_podman);
  CHECK_FALSE(podman.is_rootless);
}

}  // namespace train::local
