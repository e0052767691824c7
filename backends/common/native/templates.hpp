#pragma once

#include <string>

namespace train {

// Throws if `text` is a template of Helm, Jinja or the like that has not been filled in. `origin` names the file.
void refuse_template(const std::string& text, const std::string& origin);

}  // namespace train
