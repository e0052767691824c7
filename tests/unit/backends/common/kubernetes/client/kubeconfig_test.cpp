#include "backends/common/kubernetes/client/kubeconfig.hpp"

#include "core/os/paths.hpp"
#include "unit/backends/common/kubernetes/mock_cluster.hpp"
#include "unit/support/sandbox.hpp"
#include "unit/support/testing.hpp"

namespace train::k8s::mock {
namespace {

std::string one_context(const std::string& cluster, const std::string& user = "{}") {
  return "clusters: [{name: c, cluster: " + cluster + "}]\n" +  //
         "users: [{name: u, user: " + user + "}]\n" +
         "contexts: [{name: lab, context: {cluster: c, user: u}}]\n"
         "current-context: lab\n";
}

TEST_CASE("the kubeconfig is that of the flag, or else of KUBECONFIG, or else in the home folder") {
  const Sandbox sandbox;
  sandbox.write(".kube/config", one_context("{server: home.test/}"));
  sandbox.write("variable", one_context("{server: 'http://variable.test'}"));
  sandbox.write("flag", one_context("{server: flag.test}"));

  CHECK(load_access({}).server == "https://home.test");
  sandbox.set_variable("KUBECONFIG", "absent::variable");
  CHECK(load_access({}).server == "http://variable.test");
  CHECK(load_access({.kubeconfig = "flag"}).server == "https://flag.test");
}

TEST_CASE("among kubeconfigs the first to define a name wins the whole entry, and flags win over all") {
  const Sandbox sandbox;
  sandbox.write("empty", "");
  sandbox.write("first", one_context("{server: first.test}"));
  sandbox.write("second", R"(
    clusters: [{name: c, cluster: {server: second.test, insecure-skip-tls-verify: true}}]
    contexts: [{name: prod, context: {cluster: c, namespace: vision}}]
    current-context: prod)");
  sandbox.set_variable("KUBECONFIG", "empty:first:second");

  CHECK(load_access({}).context == "lab");
  CHECK(load_access({}).name_space == "default");
  const auto prod = load_access({.context = "prod"});
  CHECK(prod.server == "https://first.test");
  CHECK(!prod.connection.insecure);
  CHECK(prod.name_space == "vision");
  CHECK(load_access({.context = "prod", .name_space = "speech"}).name_space == "speech");
}

TEST_CASE("a kubeconfig's paths start at its own folder, and its certificates may be files or base64") {
  const Sandbox sandbox;
  sandbox.write("conf/ca.pem", "CA");
  const auto key = sandbox.write("elsewhere/key.pem", "KEY");
  sandbox.write("conf/config",
                one_context("{server: s, certificate-authority: ca.pem, tls-server-name: api, proxy-url: 'socks5://p'}",
                            "{client-certificate-data: Q0VSVA==, client-key: " + key +
                                ", tokenFile: token, exec: {command: bin/login}}"));

  const auto access = load_access({.kubeconfig = "conf/config"});
  const auto& tls = access.connection;
  CHECK(Strings{tls.ca, tls.certificate, tls.key, tls.server_name, tls.proxy} ==
        Strings{"CA", "CERT", "KEY", "api", "socks5h://p"});
  CHECK(access.user["tokenFile"].text() == absolute_path("conf/token"));
  CHECK(access.user["exec"]["command"].text() == absolute_path("conf/bin/login"));
}

TEST_CASE("a faulty kubeconfig is refused with its line and the fix") {
  const std::vector<std::pair<std::string, std::string>> rows{
      {"[a, b]", "k:1: this is not a kubeconfig"},
      {"clusters: []", "no current context is set in k | give --context NAME"},
      {one_context("{}"), "k:1: cluster c: the cluster has no server"},
      {one_context("{server: s, certificate-authority: f, certificate-authority-data: Q0E=}"),
       "k:1: cluster c: certificate-authority and certificate-authority-data are both set | keep one"},
      {one_context("{server: s, certificate-authority-data: '%%'}"),
       "k:1: cluster c: certificate-authority-data is not base64"},
      {one_context("{server: s, certificate-authority-data: Q0E=, insecure-skip-tls-verify: true}"),
       "k:1: cluster c: a certificate authority and insecure-skip-tls-verify are both set | keep one"},
      {one_context("{server: s}", "{client-key-data: Q0E=}"),
       "k:2: user u: a client certificate and its key must be given together"},
      {one_context("{server: s}", "{token: t, username: me}"),
       "k:2: user u: a token and a user name are both set | keep one"},
      {one_context("{server: s}", "{exec: {command: c}, auth-provider: {name: oidc}}"),
       "k:2: user u: exec and auth-provider are both set | keep exec"},
      {one_context("{server: s}", "{auth-provider: {name: azure}}"),
       "k:2: user u: Kubernetes has removed the azure auth-provider | run `kubelogin convert-kubeconfig`"},
      {one_context("{server: s}", "{auth-provider: {name: gcp}}"),
       "k:2: user u: Kubernetes has removed the gcp auth-provider | use an exec plugin; for GKE, install "
       "gke-gcloud-auth-plugin and get the cluster's credentials again"},
      {one_context("{server: s}", "{auth-provider: {name: oidc}}"), "no error"},
  };
  const Sandbox sandbox;
  for (const auto& [text, expected] : rows) {
    sandbox.write("k", text);
    CHECK(refusal([] { load_access({.kubeconfig = "k"}); }) == expected);
  }
}

TEST_CASE("a missing kubeconfig or context is named") {
  const Sandbox sandbox;
  CHECK(refusal([] { load_access({}); }) ==
        "no kubeconfig was found | give --kubeconfig, set KUBECONFIG, or create ~/.kube/config");

  sandbox.write(".kube/config", one_context("{server: s}"));
  CHECK(refusal([] { load_access({.context = "labs"}); }) ==
        "the kubeconfig has no context 'labs' | " + suggest("labs", {"lab"}));
}

}  // namespace
}  // namespace train::k8s::mock
