#include "backends/common/kubernetes/client/credentials.hpp"

#include "core/base/digest.hpp"
#include "core/base/redaction.hpp"
#include "core/document/document.hpp"
#include "core/http/url.hpp"

namespace train::k8s {
namespace {

// The kubelet replaces a service account's token file well before the token in it expires.
constexpr Seconds kTokenFileLifetime{60};

// Values that are joined by newlines are sent as one header each.
// https://kubernetes.io/docs/reference/access-authn-authz/authentication/#user-impersonation
void add_impersonation_headers(const Value& user, StringMap& headers) {
  if (!user["as"].empty()) headers["impersonate-user"] = user["as"].text();
  if (!user["as-uid"].empty()) headers["impersonate-uid"] = user["as-uid"].text();
  if (!user["as-groups"].empty()) headers["impersonate-group"] = join(user["as-groups"].texts(), "\n");
  for (const auto& [key, values] : user["as-user-extra"].members()) {
    headers["impersonate-extra-" + url_encode(key)] = join(values.texts(), "\n");
  }
}

}  // namespace

void Credentials::authorize(Request& request) {
  const auto& user = access_.user;
  request.connection = access_.connection;
  add_impersonation_headers(user, request.headers);

  // Like kubectl, send no credentials without TLS.
  if (!access_.server.starts_with("https://")) return;

  const std::scoped_lock lock(mutex_);
  if (needs_loading()) {
    credential_ = load();
    register_secret(credential_.token);
    loaded_ = true;
  }

  if (!credential_.certificate.empty()) {
    request.connection.certificate = credential_.certificate;
    request.connection.key = credential_.key;
  }
  if (!credential_.token.empty()) {
    request.headers["authorization"] = "Bearer " + credential_.token;
  } else if (!user["username"].empty()) {
    request.headers["authorization"] = "Basic " + to_base64(user["username"].text() + ":" + user["password"].text());
  }
}

bool Credentials::renew() {
  const std::scoped_lock lock(mutex_);
  loaded_ = false;
  if (uses_plugin() || !access_.user["tokenFile"].empty()) return true;

  // A token that is written in the kubeconfig would only be rejected again, unless it can be refreshed.
  oidc_.reject_token();
  return access_.user["token"].empty() && oidc_.can_refresh();
}

// As in kubectl, any other credential comes before the plugin.
bool Credentials::uses_plugin() const {
  const auto& user = access_.user;
  const bool has_other_credential = !user["token"].empty() || !user["tokenFile"].empty() || !user["username"].empty() ||
                                    !access_.connection.certificate.empty();
  return user.has("exec") && !has_other_credential;
}

bool Credentials::needs_loading() const {
  if (!loaded_) return true;
  return credential_.expiry && clock_.now() >= *credential_.expiry;
}

Credential Credentials::load() {
  if (uses_plugin()) return run_exec_plugin(access_);

  const auto& user = access_.user;
  if (!user["tokenFile"].empty()) {
    return {.token = trim(read_text_file(user["tokenFile"].text())), .expiry = clock_.now() + kTokenFileLifetime};
  }
  if (!user["token"].empty()) return {.token = trim(user["token"].text())};
  return oidc_.credential();
}

}  // namespace train::k8s
