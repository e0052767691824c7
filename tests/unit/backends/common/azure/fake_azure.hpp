#pragma once

#include <deque>
#include <map>
#include <string>
#include <vector>

#include "core/backend/logs.hpp"
#include "core/backend/status.hpp"
#include "unit/support/fakes.hpp"
#include "unit/support/sandbox.hpp"

// For the tests of the backends on Azure.
namespace train {

// A machine that is logged in to Azure and has the key of the storage account "acct", and the services that it reaches.
class FakeAzure {
 public:
  static constexpr const char* kStorageKey = "c3RvcmFnZS1rZXk=";
  // A reply that never arrives, although the request did.
  static constexpr int kLostReply = 0;

  FakeAzure();

  // The replies to a call, in order; the last one repeats. A call is "METHOD URL", with no query, and with no origin
  // for Resource Manager. Where no reply is set, reading gives 404 and anything else 200.
  void on(const std::string& call, std::deque<Response> replies) { replies_[call] = std::move(replies); }

  // These leave out logging in.
  [[nodiscard]] const Strings& calls() const { return calls_; }
  // The calls that change something.
  [[nodiscard]] Strings writes() const;
  // The last request of a call.
  [[nodiscard]] const SentRequest& sent(const std::string& call) const { return requests_.at(call); }

  Sandbox sandbox;
  FakeWorld world;

 private:
  Response answer(const SentRequest& request);

  std::map<std::string, std::deque<Response>> replies_;
  std::map<std::string, SentRequest> requests_;
  Strings calls_;
};

// A reply whose JSON body is written as YAML.
Response azure_reply(const std::string& yaml, int status = 200);

// What a log reader has that is new, as "REPLICA: TEXT".
Strings read_labelled_lines(LogReader& reader, bool last = true);

// Hides the hex digits that follow `prefix`, for names that change with the launcher's text.
std::string hide_hash_after(const std::string& prefix, std::string text);

}  // namespace train
