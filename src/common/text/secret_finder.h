// Finds the values in a command line that are plainly secrets.
//
// The text is that of /proc/PID/cmdline: arguments with a NUL after each. An argument may itself be
// a shell script, a header or JSON, so the finder goes through it name by name and keeps track of
// quotes. A value is a secret by the name before it, by its place in a URL, or by its issuer's
// prefix. Where the end of a value is in doubt, more is taken. Nothing here allocates or needs the
// C++ runtime.
#pragma once

#include <algorithm>
#include <initializer_list>
#include <string_view>

namespace furrow {

class SecretFinder {
 public:
  explicit SecretFinder(std::string_view text) : text_(text) {}

  // The next secret, as a part of the text. Empty if there are no more.
  std::string_view next() {
    while (at_ < text_.size()) {
      const size_t start = at_;
      while (is_in_name(letter(at_))) ++at_;
      if (at_ == start) {
        pass_punctuation();
      } else if (const std::string_view secret = secret_at(start); !secret.empty()) {
        at_ = static_cast<size_t>(secret.data() - text_.data()) + secret.size();
        return secret;
      }
    }
    return {};
  }

 private:
  using Names = std::initializer_list<std::string_view>;

  static bool is_upper(char c) { return c >= 'A' && c <= 'Z'; }
  static bool is_lower(char c) { return c >= 'a' && c <= 'z'; }
  static bool is_digit(char c) { return c >= '0' && c <= '9'; }
  static bool is_among(char c, std::string_view set) { return std::ranges::count(set, c) != 0; }
  static bool is_separator(char c) { return is_among(c, "-_."); }
  static bool is_blank(char c) { return is_among(c, " \t\n"); }
  static bool is_quote(char c) { return is_among(c, "'\""); }
  static char lowered(char c) { return is_upper(c) ? static_cast<char>(c - 'A' + 'a') : c; }
  static bool is_in_name(char c) { return is_lower(lowered(c)) || is_digit(c) || is_separator(c); }

  // Takes one of `endings` off the name, in any case, with the separators before it. If `is_whole`,
  // it must be a word of its own, as "key" is in api_key and apiKey but not in monkey.
  static bool take_ending(std::string_view& name, Names endings, bool is_whole) {
    for (const std::string_view ending : endings) {
      if (name.size() < ending.size()) continue;
      const size_t at = name.size() - ending.size();
      if (!std::ranges::equal(std::string_view(&name[at], ending.size()), ending, {}, lowered))
        continue;
      const bool starts_word =
          at == 0 || is_separator(name[at - 1]) || (is_lower(name[at - 1]) && is_upper(name[at]));
      if (is_whole && !starts_word) continue;
      name.remove_suffix(ending.size());
      while (!name.empty() && is_separator(name.back())) name.remove_suffix(1);
      return true;
    }
    return false;
  }

  static bool names_secret(std::string_view name) {
    for (const std::string_view of_switch : {"--no-", "--ask-", "--show-", "--skip-"}) {
      if (name.starts_with(of_switch)) return false;
    }
    if (take_ending(name, {"token"}, false)) {  // language models have other tokens
      return !take_ending(
          name, {"bos", "cls",  "end", "eos", "eot", "first", "image",   "last",  "mask", "max",
                 "min", "next", "num", "pad", "per", "sep",   "special", "start", "stop", "unk"},
          true);
    }
    take_ending(name, {"base"}, true);  // as in SECRET_KEY_BASE
    if (take_ending(name, {"key", "keys"}, false)) {
      return take_ending(name,
                         {"access", "account", "api", "app", "auth", "client", "encryption",
                          "license", "master", "openai", "private", "secret", "signing", "wandb"},
                         false);
    }
    const bool is_folder = name == "PWD";
    if (take_ending(name, {"pass", "pwd"}, false)) {
      return (name.empty() && !is_folder) || take_ending(name,
                                                         {"admin", "db", "key", "mysql", "proxy",
                                                          "root", "smtp", "ssh", "store", "user"},
                                                         false);
    }
    return take_ending(name,
                       {"authorization", "bearer", "cookie", "passphrase", "passwd", "password",
                        "secret", "secrets", "credentials"},
                       false);
  }

  static bool is_issued_token(std::string_view word) {
    constexpr size_t kLeastRandomLetters = 20;
    for (const std::string_view prefix :
         {"hf_", "sk-", "ghp_", "gho_", "ghs_", "github_pat_", "glpat-", "xoxb-", "xoxp-"}) {
      if (!word.starts_with(prefix)) continue;
      size_t run = 0;
      for (const char c : word) {
        run = is_separator(c) ? 0 : run + 1;
        if (run == kLeastRandomLetters) return std::ranges::any_of(word, is_upper);
      }
    }
    return false;
  }

  [[nodiscard]] char letter(size_t at) const { return at < text_.size() ? text_[at] : '\0'; }
  [[nodiscard]] std::string_view part(size_t from, size_t to) const {
    return from < to && from < text_.size()
               ? std::string_view(&text_[from], std::min(to, text_.size()) - from)
               : std::string_view();
  }
  // The first of `stops`, or the end of the argument.
  [[nodiscard]] size_t find(size_t at, std::string_view stops = "") const {
    while (letter(at) != '\0' && !is_among(letter(at), stops)) ++at;
    return at;
  }
  [[nodiscard]] size_t after_blanks(size_t at) const {
    while (is_blank(letter(at)) || (letter(at) == '\\' && letter(at + 1) == '\n')) ++at;
    return at;
  }
  // The end of the quotes that are open, or of the argument.
  [[nodiscard]] size_t end_of_quotes(size_t at) const {
    for (; letter(at) != '\0' && letter(at) != quote_; ++at) {
      if (letter(at) == '\\' && letter(at + 1) != '\0') ++at;
    }
    return at;
  }

  void pass_punctuation() {
    const char c = text_[at_++];
    if (c == '\0') {
      // After -c, -lc and the like.
      const std::string_view last = part(argument_, at_ - 1);
      is_script_ = last.size() <= 4 && last.starts_with('-') && last.ends_with('c');
      argument_ = at_;
      quote_ = '\0';
    } else if (is_blank(c)) {
      is_script_ = true;
    } else if (c == '\\' && is_quote(letter(at_))) {
      ++at_;
    } else if (is_quote(c) && (quote_ == '\0' || quote_ == c)) {
      quote_ = quote_ == '\0' ? c : '\0';
    }
  }

  // As far as a shell would take it for one word, which may have begun with the quote `inner`.
  [[nodiscard]] std::string_view shell_word_at(size_t start, char inner = '\0') const {
    const char outer = inner == quote_ ? '\0' : quote_;
    size_t at = start;
    for (; letter(at) != '\0'; ++at) {
      const char c = letter(at);
      if (c == '\\' && inner != '\'' && letter(at + 1) != '\0') {
        ++at;
        if (letter(at) == outer) inner = inner == '\0' ? outer : '\0';  // "... \"a b\" ..."
      } else if (inner != '\0') {
        if (c == inner) inner = '\0';
      } else if ((c == outer && at != start) || is_blank(c) || is_among(c, ";&|()<>")) {
        break;
      } else if (is_quote(c)) {
        inner = c;
      }
    }
    return part(start, at);
  }

  // Of --flag VALUE.
  [[nodiscard]] std::string_view value_after_flag() const {
    const size_t end = at_ + (quote_ != '\0' && letter(at_) == quote_ ? 1 : 0);
    std::string_view value;
    if (letter(end) == '\0') value = part(end + 1, find(end + 1));
    if (is_blank(letter(end))) value = shell_word_at(after_blanks(end));
    return value.starts_with("--") ? std::string_view() : value;
  }

  // Of NAME=VALUE.
  [[nodiscard]] std::string_view value_after_equals(char before_name) const {
    const size_t start = at_ + 1;
    if (is_in_url_ && is_among(before_name, "?&")) return part(start, find(start, "&# \t\n'\""));
    if (is_quote(before_name)) {
      std::string_view value = shell_word_at(start, before_name);
      if (value.ends_with(before_name)) value.remove_suffix(1);
      return value;
    }
    return is_script_ ? shell_word_at(start) : part(start, find(start));
  }

  // Of a header, or of a member of a JSON object.
  [[nodiscard]] std::string_view value_after_colon(std::string_view name) const {
    size_t colon = at_;
    while (letter(colon) == '\\' || is_quote(letter(colon))) ++colon;
    if (letter(colon) != ':') return {};
    size_t start = after_blanks(colon + 1);
    if (colon != at_) {
      const bool is_escaped = letter(start) == '\\';
      start += is_escaped ? 1 : 0;
      const char quote = letter(start++);
      if (!is_quote(quote)) return {};
      size_t end = start;
      for (; letter(end) != '\0' && letter(end + (is_escaped ? 1 : 0)) != quote; ++end) {
        if (letter(end) == '\\' && letter(end + 1) != '\0') ++end;
      }
      return part(start, end);
    }
    const bool is_header = is_upper(name[0]) || name.starts_with("x-");
    const bool has_scheme = take_ending(name, {"authorization"}, false);
    if (start == colon + 1 && !is_header && !has_scheme) return {};  // as an image's name:tag
    const size_t end = end_of_quotes(start);
    if (const size_t blank = find(start, " "); has_scheme && blank < end)
      start = after_blanks(blank);
    return part(start, end);
  }

  // Of SCHEME://USER:PASSWORD@HOST.
  [[nodiscard]] std::string_view password_of_url(size_t start) const {
    const size_t colon = find(start, ":/[ \t\n");
    if (letter(colon) != ':') {
      constexpr size_t kLongerThanNames = 20;
      const size_t at = find(start, "@/ \t\n");  // a token may stand for the user
      return letter(at) == '@' && at - start >= kLongerThanNames ? part(start, at) : "";
    }
    size_t after_digits = colon + 1;
    while (is_digit(letter(after_digits))) ++after_digits;
    const bool is_port = is_digit(letter(colon + 1)) || is_among(letter(colon + 1), "${");
    // A password in base64 may have slashes. What follows a host is a port, and then a path.
    const bool has_path = letter(after_digits) == '/' || is_among(letter(colon + 1), "${");
    const size_t end = find(colon, has_path ? "/ \t\n" : " \t\n");
    for (size_t at = end; at > colon; --at) {
      if (letter(at) == '@') return part(colon + 1, at);
    }
    // A long command may have been cut before the @.
    return end + 1 >= text_.size() && !is_port ? part(colon + 1, end) : std::string_view();
  }

  // Of curl's -u USER:PASSWORD. Containers take a user and a group in the same form.
  [[nodiscard]] std::string_view password_after_user() const {
    const size_t command = text_.rfind("curl", at_);
    const std::string_view value = command != std::string_view::npos ? value_after_flag() : "";
    const size_t colon = value.find(':');
    if (colon == std::string_view::npos) return {};
    return {value.begin() + colon + 1,
            value.end() - (is_quote(value[0]) && value.back() == value[0] ? 1 : 0)};
  }

  // The one that the name from `start` to here is, or introduces.
  std::string_view secret_at(size_t start) {
    const std::string_view name = part(start, at_);
    const char before = start == 0 ? '\0' : text_[start - 1];
    if (before == '\0' || is_blank(before)) is_in_url_ = false;
    if (is_issued_token(name)) return name;
    if (part(at_, at_ + 3) == "://") {
      is_in_url_ = true;
      return password_of_url(at_ + 3);
    }
    if (name == "-u" || name == "--user") return password_after_user();
    if (!names_secret(name)) return {};
    if (letter(at_) != '=' && name[0] != '-') return value_after_colon(name);
    const std::string_view value =
        letter(at_) == '=' ? value_after_equals(before) : value_after_flag();
    std::string_view counted = name;
    const bool is_count = value.size() <= 2 && std::ranges::all_of(value, is_digit);
    return is_count && take_ending(counted, {"pass"}, true) ? "" : value;  // an encoder's --pass 2
  }

  std::string_view text_;
  size_t at_ = 0;
  size_t argument_ = 0;  // where the current one starts
  char quote_ = '\0';    // that is open here
  bool is_script_ = false;
  bool is_in_url_ = false;
};

}  // namespace furrow
