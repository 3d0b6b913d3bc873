// Upstream's options, which the command line, input files and the environment all spell.
#pragma once

#include <map>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace furrow::rocprofv3 {

enum class Takes { kTruth, kOne, kSome, kAny };

struct Flag {
  std::string_view name;  // without its dashes
  char letter;
  Takes takes;
  std::string_view help;       // empty if the help leaves it out
  const char* variable{};      // gives the value when nothing else does
  std::string_view choices{};  // with spaces between
  std::string_view refusal{};  // why it cannot be done
};

std::span<const Flag> all_flags();
const Flag* flag_named(std::string_view name);

// What one source has said.
class Choices {
 public:
  // `origin` starts each message about the value. Throws an Error if the value is wrong.
  void set(const Flag& flag, std::vector<std::string> values, const std::string& origin);
  // As upstream, it is an error for the two to differ.
  void merge(const Choices& other);
  void fill_from_environment();

  [[nodiscard]] bool has(std::string_view name) const { return !list(name).empty(); }
  [[nodiscard]] bool is_on(std::string_view name) const;
  [[nodiscard]] std::string text(std::string_view name, std::string_view otherwise = "") const;
  [[nodiscard]] std::vector<std::string> list(std::string_view name) const;
  [[nodiscard]] const std::string& origin(std::string_view name) const;

 private:
  struct Choice {
    std::vector<std::string> values;
    std::string origin;
  };

  std::map<std::string_view, Choice> chosen_;
};

// Without the empty ones.
std::vector<std::string> words_in(std::string_view text, std::string_view separators);

}  // namespace furrow::rocprofv3
