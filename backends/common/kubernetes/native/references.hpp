#pragma once

#include <map>
#include <string>
#include <string_view>

#include "core/base/text.hpp"

namespace train::k8s {

// Text in which variables stand for values that are known only in the replica. It is kept as the kubelet reads it: a
// reference is $(NAME), and every other dollar sign is doubled.
class LateText {
 public:
  LateText() = default;
  static LateText plain(std::string_view text);
  static LateText variable(std::string_view name);
  // Reads a container's command, argument or variable. A reference to a variable that is not `known` stays as it is.
  // https://kubernetes.io/docs/tasks/inject-data-application/define-interdependent-environment-variables/
  static LateText parse(std::string_view text, const std::map<std::string, LateText>& known);

  [[nodiscard]] bool has_variables() const;
  // Only without variables.
  [[nodiscard]] std::string plain_text() const;
  [[nodiscard]] const std::string& for_kubelet() const { return text_; }
  [[nodiscard]] std::string as_shell_word() const;

  // Puts `replacement` in the place of each whole host name or path that is `name`.
  void replace_name(std::string_view name, const LateText& replacement);

  bool operator==(const LateText&) const = default;

 private:
  std::string text_;
};

}  // namespace train::k8s
