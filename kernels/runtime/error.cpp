#include "tenfill/error.hpp"

#include <algorithm>

namespace tenfill {
namespace {

constexpr std::string_view kOpen = "⟦";
constexpr std::string_view kClose = "⟧";

std::string with_settings_as(std::string_view message, const InputError::Wording& wording) {
  std::string text;
  for (;;) {
    const std::size_t open = message.find(kOpen);
    const std::size_t close = message.find(kClose, open);
    if (close == std::string_view::npos) return text.append(message);
    const std::string_view setting = message.substr(0, close).substr(open + kOpen.size());
    const std::size_t blank = std::min(setting.find(' '), setting.size());
    text.append(message.substr(0, open))
        .append(
            wording(setting.substr(0, blank), setting.substr(std::min(blank + 1, setting.size()))));
    message.remove_prefix(close + kClose.size());
  }
}

std::string as_option(std::string_view setting, std::string_view value) {
  return std::string("--").append(setting).append(value.empty() ? "" : " ").append(value);
}

}  // namespace

InputError::InputError(const std::string& message)
    : std::runtime_error(with_settings_as(message, as_option)),
      message_(std::make_shared<const std::string>(message)) {}

std::string InputError::worded(const Wording& wording) const {
  return with_settings_as(*message_, wording);
}

}  // namespace tenfill
