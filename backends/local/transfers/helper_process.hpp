#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "core/backend/context.hpp"
#include "core/base/lines.hpp"
#include "core/os/files.hpp"

// Copying blocks, retries and uses threads, none of which the supervisor may do. So each kind of copy has a process of
// its own. It is forked and not started anew, which gives it the submit's logins with no credential in any file.
namespace train::local {

struct HelperMessage {
  // The supervisor sends `start` and `finish`. The helper sends the others, and ends a task with `done` or `failed`.
  enum class Kind : char { start = 's', finish = 'e', progress = 'p', warning = 'w', done = 'd', failed = 'f' };

  Kind kind = Kind::done;
  std::string text;
};

// One end of the connection between the supervisor and a helper.
class HelperChannel {
 public:
  // One that is closed.
  HelperChannel() = default;
  explicit HelperChannel(File socket) : socket_(std::move(socket)) {}

  // Masks secrets. Safe to call from several threads, and does nothing if the other process is gone.
  void send(HelperMessage::Kind kind, std::string_view text = {}) const;
  // Waits up to `timeout`, but not once the channel is closed.
  std::vector<HelperMessage> receive(Milliseconds timeout);

  // False once `receive` has found the other process gone.
  [[nodiscard]] bool is_open() const { return socket_.is_open(); }
  // Negative once it is closed, which poll() skips.
  [[nodiscard]] int descriptor() const { return socket_.descriptor(); }

 private:
  File socket_;
  LineSplitter lines_;
};

// What a helper works with. The stores' warnings go to the supervisor.
struct HelperContext {
  HelperChannel& supervisor;
  Stores& stores;
  Clock& clock;
};

// Forks a process that runs `work` in a session of its own, and ends. It keeps no descriptor of ours but
// `kept_descriptors`. An exception from `work` is sent as `failed`.
HelperChannel start_helper(Context& context, std::vector<int> kept_descriptors,
                           const std::function<void(const HelperContext&)>& work);

// The message of `error` with its hint, on one line.
std::string cause_of(const Error& error);

}  // namespace train::local
