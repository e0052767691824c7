#include "backends/common/kubernetes/client/credentials.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include "core/base/digest.hpp"
#include "core/base/redaction.hpp"
#include "core/document/document.hpp"
#include "core/document/json.hpp"
#include "core/http/url.hpp"
#include "core/os/files.hpp"
#include "core/os/process.hpp"
#include "core/os/real_clock.hpp"

namespace train::k8s {
namespace {

Value cluster_info(const Access& access) {
  Value info;
  for (const char* key : {"server", "tls-server-name", "insecure-skip-tls-verify", "proxy-url"})
    info.set_if(key, access.cluster[key]);
  info.set_if("certificate-authority-data", to_base64(access.connection.ca));
  info.set_if("config", access.cluster["extensions"].find("name", "client.authentication.k8s.io/exec")["extension"]);
  return info;
}

void impersonate(const Value& user, StringMap& headers) {
  if (!user["as"].empty()) headers["impersonate-user"] = user["as"].text();
  if (!user["as-uid"].empty()) headers["impersonate-uid"] = user["as-uid"].text();
  if (!user["as-groups"].empty()) headers["impersonate-group"] = join(user["as-groups"].texts(), "\n");
  for (const auto& [key, values] : user["as-user-extra"].members()) {
    headers["impersonate-extra-" + url_encode(key)] = join(values.texts(), "\n");
  }
}

}  // namespace

bool Credentials::uses_plugin() const {
  const auto& user = access_.user;
  return user.has("exec") && user["token"].empty() && user["tokenFile"].empty() && user["username"].empty() &&
         access_.connection.certificate.empty();
}

void Credentials::load() {
  const auto& user = access_.user;
  if (uses_plugin()) {
    run_plugin();
  } else if (!user["tokenFile"].empty()) {
    token_ = trim(read_text_file(user["tokenFile"].text()));
    expiry_ = real_clock().now() + Seconds(60);
  } else {
    token_ = trim((user["token"].empty() ? user["auth-provider"]["config"]["id-token"] : user["token"]).text());
  }
  register_secret(token_);
  loaded_ = true;
}

void Credentials::run_plugin() {
  const auto& exec = access_.user["exec"];
  const auto& program = exec["command"].text();
  const auto& version = exec["apiVersion"].text();
  const auto failure = [&](std::string_view what, std::string hint = {}) {
    return Error(ErrorKind::rejected, fmt::format("the login plugin {} {}", program, what), std::move(hint));
  };
  if (version != "client.authentication.k8s.io/v1" && version != "client.authentication.k8s.io/v1beta1") {
    throw usage_error(fmt::format("the login plugin {} has the unknown apiVersion '{}'", program, version),
                      "set it to client.authentication.k8s.io/v1beta1 in the kubeconfig");
  }
  if (!find_program(program)) throw failure("is not installed", trim(exec["installHint"].text()));
  const auto mode = lower(exec["interactiveMode"].text());
  const bool interactive = mode != "never" && isatty(STDIN_FILENO) == 1;
  if (mode == "always" && !interactive) throw failure("needs a terminal");

  Value spec = Map{{"interactive", interactive}};
  if (exec["provideClusterInfo"].is_true()) spec.set("cluster", cluster_info(access_));
  StringMap variables;
  for (const auto& variable : exec["env"].items()) variables[variable["name"].text()] = variable["value"].text();
  variables["KUBERNETES_EXEC_INFO"] = to_json(Map{{"kind", "ExecCredential"}, {"apiVersion", version}, {"spec", spec}});
  Strings command{program};
  append(command, exec["args"].texts());

  const auto result = run_process(command, variables, interactive);
  if (result.exit_code != 0) throw failure(fmt::format("exited with code {}", result.exit_code), "log in again");
  const auto reply = parse_json(result.output).value_or(Value());
  if (reply["apiVersion"].text() != version) throw failure("did not print an ExecCredential of " + version);
  token_ = reply["status"]["token"].text();
  certificate_ = reply["status"]["clientCertificateData"].text();
  key_ = reply["status"]["clientKeyData"].text();
  if (token_.empty() && (certificate_.empty() || key_.empty()))
    throw failure("gave neither a token nor a certificate and key");
  expiry_ = parse_time(reply["status"]["expirationTimestamp"].text());
}

void Credentials::authorize(Request& request) {
  request.connection = access_.connection;
  impersonate(access_.user, request.headers);
  if (!access_.server.starts_with("https://")) return;  // as kubectl: no credentials without TLS
  if (!loaded_ || (expiry_ && real_clock().now() >= *expiry_)) load();
  if (!certificate_.empty()) {
    request.connection.certificate = certificate_;
    request.connection.key = key_;
  }
  const auto& user = access_.user;
  if (!token_.empty()) {
    request.headers["authorization"] = "Bearer " + token_;
  } else if (!user["username"].empty()) {
    request.headers["authorization"] = "Basic " + to_base64(user["username"].text() + ":" + user["password"].text());
  }
}

bool Credentials::renew() {
  loaded_ = false;
  return uses_plugin() || !access_.user["tokenFile"].empty();
}

}  // namespace train::k8s
