#pragma once

#include <functional>
#include <string>
#include <utility>

#include "core/document/json.hpp"
#include "core/document/value.hpp"

namespace train::simulation {

// A server's reply, whose body may go on for a while.
struct Reply {
  int status = 200;
  StringMap headers;
  // Appends what the server has to send by now. Returns whether that was the last of it.
  std::function<bool(std::string& bytes)> read;
};

inline Reply whole_reply(int status, std::string body) {
  return {.status = status, .read = [body = std::move(body)](std::string& bytes) {
            bytes += body;
            return true;
          }};
}

inline Value status_object(int code, const std::string& message) {
  return Map{{"kind", "Status"}, {"status", "Failure"}, {"message", message}, {"code", code}};
}

inline Reply refusal_reply(int status, const std::string& message) {
  return whole_reply(status, to_json(status_object(status, message)));
}

}  // namespace train::simulation
