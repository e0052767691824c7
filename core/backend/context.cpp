#include "core/backend/context.hpp"

#include <utility>

namespace train {

Context::Context(Transport& transport, Clock& time_source, Reporter& messages, LoginOptions login_options)
    : clock(time_source),
      reporter(messages),
      http(transport, clock, reporter),
      logins(http, std::move(login_options)),
      stores(http, logins, reporter) {}

}  // namespace train
