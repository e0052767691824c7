#include "unit/backends/common/azure/fake_azure.hpp"

#include "core/document/document.hpp"
#include "core/document/json.hpp"

namespace train {

FakeAzure::FakeAzure() {
  sandbox.set_variable("AZURE_TENANT_ID", "tenant");
  sandbox.set_variable("AZURE_CLIENT_ID", "client");
  sandbox.set_variable("AZURE_CLIENT_SECRET", "fake-azure-client-secret");
  sandbox.set_variable("AZURE_STORAGE_ACCOUNT", "acct");
  sandbox.set_variable("AZURE_STORAGE_KEY", kStorageKey);
  world.transport.otherwise([this](const SentRequest& request) { return answer(request); });
}

Strings FakeAzure::writes() const {
  Strings writes;
  for (const auto& call : calls_) {
    if (!call.starts_with("GET") && !call.starts_with("HEAD")) writes.push_back(call);
  }
  return writes;
}

Response FakeAzure::answer(const SentRequest& request) {
  if (request.url.ends_with("/oauth2/v2.0/token")) {
    const bool is_for_azure_ml = contains(request.body, "ml.azure.com");
    return azure_reply(is_for_azure_ml ? "access_token: fake-ml-token" : "access_token: fake-arm-token");
  }

  const auto call = request.method + " " + replace_all(cut(request.url, "?").first, "https://management.azure.com", "");
  calls_.push_back(call);
  requests_[call] = request;

  auto& replies = replies_[call];
  if (replies.empty()) return {.status = request.method == "GET" || request.method == "HEAD" ? 404 : 200};
  auto reply = replies.front();
  if (replies.size() > 1) replies.pop_front();
  if (reply.status == kLostReply) throw ConnectionError(ConnectionError::Stage::after_sending, "the connection broke");
  return reply;
}

Response azure_reply(const std::string& yaml, int status) {
  return {.status = status, .body = to_json(parse_document(yaml, "reply"))};
}

Strings read_labelled_lines(LogReader& reader, bool last) {
  struct Collector : LogSink {
    void write(const LogLine& line) override {
      lines.push_back(std::string(line.replica) + ": " + std::string(line.text));
    }
    Strings lines;
  };
  Collector collector;
  reader.read(collector, last);
  return collector.lines;
}

std::string hide_hash_after(const std::string& prefix, std::string text) {
  const auto found = text.find(prefix);
  if (found == std::string::npos) return text;
  const auto start = found + prefix.size();
  return text.replace(start, text.find_first_not_of("0123456789abcdef", start) - start, "HASH");
}

}  // namespace train
