#pragma once

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <string>
#include <string_view>

#include "output/output.h"

namespace furrow::output {

// Puts many short pieces of text together with one check for room each, and no call.
class TextSink {
 public:
  explicit TextSink(Output& output) : output_(output) {}

  [[gnu::always_inline]] TextSink& operator<<(std::string_view text) {
    if (text.size() > room()) [[unlikely]] {
      flush();
      if (text.size() > room()) {
        output_.write(text);
        return *this;
      }
    }
    next_ = std::copy(text.begin(), text.end(), next_);
    return *this;
  }

  TextSink& operator<<(char letter) { return *this << std::string_view(&letter, 1); }

  template <std::integral Integer>
  [[gnu::flatten]] TextSink& operator<<(Integer number) {
    constexpr size_t kMostDigits = 21;
    if (room() < kMostDigits) [[unlikely]] {
      flush();
    }
    next_ = std::to_chars(next_, next_ + kMostDigits, number).ptr;
    return *this;
  }

  void flush() {
    output_.write({bytes_.data(), next_});
    next_ = bytes_.data();
  }

 private:
  [[nodiscard]] size_t room() const {
    return static_cast<size_t>(bytes_.data() + bytes_.size() - next_);
  }

  Output& output_;
  std::string bytes_ = std::string(128 << 10, '\0');
  char* next_ = bytes_.data();
};

}  // namespace furrow::output
