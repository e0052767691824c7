#pragma once

#include <filesystem>
#include <string>

#include "core/http/url.hpp"
#include "core/os/files.hpp"
#include "core/os/paths.hpp"
#include "unit/support/sandbox.hpp"
#include "unit/support/testing.hpp"

namespace train {

// A machine with no credentials and none of the clouds' CLIs, on a fake network.
struct CloudFixture : FakeWorld {
  void set_variables(const StringMap& variables) const {
    for (const auto& [name, value] : variables) sandbox.set_variable(name, value);
  }

  // A CLI that records its arguments and prints `output`.
  void install_tool(const std::string& name, const std::string& output, int exit_code = 0) const {
    const auto script = "#!/bin/sh\necho \"$*\" >> \"$HOME/calls\"\necho " + shell_quote(output) + "\nexit " +
                        std::to_string(exit_code) + "\n";
    std::filesystem::permissions(sandbox.write("bin/" + name, script), std::filesystem::perms::owner_all);
  }

  // One line for each run of those CLIs.
  [[nodiscard]] std::string tool_calls() const { return path_exists("calls") ? read_file("calls") : ""; }

  [[nodiscard]] const SentRequest& sent(std::size_t index) const { return transport.requests().at(index); }
  [[nodiscard]] StringMap sent_form(std::size_t index) const { return decode_query(sent(index).body); }

  // "METHOD URL" of every request.
  [[nodiscard]] Strings request_lines() const {
    Strings lines;
    for (const auto& request : transport.requests()) lines.push_back(request.method + " " + request.url);
    return lines;
  }

  void reply_with_token(const std::string& token, int lifetime_seconds = 3600) {
    transport.reply_json(Map{{"access_token", token}, {"expires_in", lifetime_seconds}});
  }

  Sandbox sandbox;
};

}  // namespace train
