#include "base/secrets.h"

#include <sstream>

#include "common/text/secret_finder.h"

namespace furrow {

std::vector<std::string> without_secrets(const std::vector<std::string>& command) {
  std::string text;
  for (const std::string& argument : command) text.append(argument.c_str()).push_back('\0');

  std::stringstream masked;
  const char* copied = text.data();
  SecretFinder finder(text);
  for (std::string_view secret = finder.next(); !secret.empty(); secret = finder.next()) {
    masked << std::string_view(copied, secret.data()) << "***";
    copied = secret.data() + secret.size();
  }
  masked << std::string_view(copied, text.data() + text.size());

  std::vector<std::string> arguments(command.size());
  for (std::string& argument : arguments) std::getline(masked, argument, '\0');
  return arguments;
}

}  // namespace furrow
