#pragma once

#include "core/auth/logins.hpp"
#include "core/base/clock.hpp"
#include "core/base/reporter.hpp"
#include "core/http/client.hpp"
#include "core/storage/stores.hpp"

namespace train {

// A backend's only access to time, the network and the terminal. Tests build one on a fake transport and a fake clock.
struct Context {
  // The first three must outlive this.
  Context(Transport& transport, Clock& time_source, Reporter& messages, LoginOptions login_options = {});
  Context(const Context&) = delete;
  Context& operator=(const Context&) = delete;

  Clock& clock;
  Reporter& reporter;
  HttpClient http;
  Logins logins;
  Stores stores;
};

}  // namespace train
