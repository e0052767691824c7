#include "backends/common/kubernetes/client/exec_plugin.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <utility>

#include "core/base/digest.hpp"
#include "core/base/error.hpp"
#include "core/document/json.hpp"
#include "core/os/process.hpp"

namespace train::k8s {
namespace {

Error plugin_error(const Value& exec, std::string_view problem, std::string hint = {}) {
  return {ErrorKind::rejected, fmt::format("the credential plugin {} {}", exec["command"].text(), problem),
          std::move(hint)};
}

void check_plugin(const Value& exec) {
  const auto& program = exec["command"].text();
  const auto& version = exec["apiVersion"].text();
  if (version != "client.authentication.k8s.io/v1" && version != "client.authentication.k8s.io/v1beta1") {
    throw usage_error(fmt::format("the credential plugin {} has the unknown apiVersion '{}'", program, version),
                      "set it to client.authentication.k8s.io/v1beta1 in the kubeconfig");
  }
  if (!find_program(program)) throw plugin_error(exec, "is not installed", trim(exec["installHint"].text()));
}

// Whether the plugin gets our standard input. Its interactiveMode is Never, IfAvailable or Always.
bool runs_interactively(const Value& exec) {
  const auto mode = lower(exec["interactiveMode"].text());
  if (mode == "never") return false;

  const bool has_terminal = isatty(STDIN_FILENO) == 1;
  if (mode == "always" && !has_terminal) throw plugin_error(exec, "needs a terminal");
  return has_terminal;
}

Value cluster_info(const Access& access) {
  Value info;
  for (const char* key : {"server", "tls-server-name", "insecure-skip-tls-verify", "proxy-url"}) {
    info.set_unless_empty(key, access.cluster[key]);
  }
  info.set_unless_empty("certificate-authority-data", to_base64(access.connection.ca));
  info.set_unless_empty("config",
                        access.cluster["extensions"].find("name", "client.authentication.k8s.io/exec")["extension"]);
  return info;
}

// The plugin's input is an ExecCredential in a variable.
// https://kubernetes.io/docs/reference/config-api/client-authentication.v1/
StringMap plugin_environment(const Access& access, bool interactive) {
  const auto& exec = access.user["exec"];
  StringMap variables;
  for (const auto& variable : exec["env"].items()) variables[variable["name"].text()] = variable["value"].text();

  Value spec = Map{{"interactive", interactive}};
  if (exec["provideClusterInfo"].is_true()) spec.set("cluster", cluster_info(access));
  variables["KUBERNETES_EXEC_INFO"] =
      to_json(Map{{"kind", "ExecCredential"}, {"apiVersion", exec["apiVersion"].text()}, {"spec", spec}});
  return variables;
}

// Its output is an ExecCredential of the same version, with a status.
Credential parse_plugin_output(const Value& exec, const std::string& output) {
  const auto reply = parse_json(output).value_or(Value());
  const auto& version = exec["apiVersion"].text();
  if (reply["apiVersion"].text() != version) throw plugin_error(exec, "did not print an ExecCredential of " + version);

  const auto& status = reply["status"];
  Credential credential{.token = status["token"].text(),
                        .certificate = status["clientCertificateData"].text(),
                        .key = status["clientKeyData"].text(),
                        .expiry = parse_time(status["expirationTimestamp"].text())};
  const bool has_certificate = !credential.certificate.empty() && !credential.key.empty();
  if (credential.token.empty() && !has_certificate) {
    throw plugin_error(exec, "gave neither a token nor a certificate and key");
  }
  return credential;
}

}  // namespace

Credential run_exec_plugin(const Access& access) {
  const auto& exec = access.user["exec"];
  check_plugin(exec);
  const bool interactive = runs_interactively(exec);

  Strings command{exec["command"].text()};
  append(command, exec["args"].texts());
  const auto result = run_process(command, plugin_environment(access, interactive), interactive);
  if (result.exit_code != 0) {
    throw plugin_error(exec, fmt::format("exited with code {}", result.exit_code), "log in again");
  }
  return parse_plugin_output(exec, result.output);
}

}  // namespace train::k8s
