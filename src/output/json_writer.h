// JSON that is written as it goes, with no document in memory: a summary can have a million rows.
#pragma once

#include <concepts>
#include <cstdint>
#include <functional>
#include <ranges>
#include <string>
#include <string_view>

#include "output/output.h"

namespace furrow::output {

// A value that is JSON already.
struct RawJson {
  std::string_view text;
};

// A number that is written with so many digits after its point, or as null if it is not finite.
struct Rounded {
  double number;
  int decimals;
};

// Writes members into an object that is open, or items into a list. Text must be valid UTF-8.
class JsonWriter {
 public:
  // `value` is text, a number, a bool, nullptr, an optional or a range of these, or a function that
  // adds the members of an object.
  template <typename Value>
  JsonWriter& add(std::string_view key, const Value& value) {
    item(key);
    item(value);
    return *this;
  }

  // The object whose members `describe(subject)` or `describe(json, subject)` adds. A range gives
  // a list of them, and an empty optional or a null pointer gives null.
  template <typename Subject, typename Describe>
  JsonWriter& add(std::string_view key, const Subject& subject, const Describe& describe) {
    if constexpr (std::ranges::range<Subject>) {
      return add_list(key, [&] {
        for (const auto& each : subject) item([&] { call(describe, each); });
      });
    } else if constexpr (requires { *subject; }) {
      return subject ? add(key, *subject, describe) : add(key, nullptr);
    } else {
      return add(key, [&] { call(describe, subject); });
    }
  }

  // The list of the items that `fill` writes.
  JsonWriter& add_list(std::string_view key, const std::function<void()>& fill) {
    item(key);
    list(fill);
    return *this;
  }

  // These write an item of a list. `item` takes the same values as `add`.
  void list(const std::function<void()>& fill);
  template <typename Value>
  void item(const Value& value) {
    if constexpr (std::invocable<Value>) {
      object(std::cref(value));
    } else if constexpr (std::integral<Value> && !std::same_as<Value, bool>) {
      scalar(std::conditional_t<std::is_signed_v<Value>, int64_t, uint64_t>{value});
    } else if constexpr (std::convertible_to<Value, std::string_view> &&
                         !std::is_null_pointer_v<Value>) {
      scalar(std::string_view(value));
    } else if constexpr (std::ranges::range<Value>) {
      list([&] {
        for (const auto& each : value) item(each);
      });
    } else if constexpr (requires { value.has_value(); }) {
      value ? item(*value) : item(nullptr);
    } else {
      scalar(value);
    }
  }

  // These make one object, whose members `fill` adds. A file ends with a line break. Only `write`
  // puts a space after colons and commas.
  using Fill = std::function<void(JsonWriter&)>;
  static void write(Output& output, const Fill& fill);
  static void write_compact(Output& output, const Fill& fill);
  static std::string text(const Fill& fill);

 private:
  struct Stream;

  explicit JsonWriter(Stream& stream) : stream_(stream) {}

  static void write_file(Output& output, const Fill& fill, bool is_spaced);

  template <typename Describe, typename Subject>
  void call(const Describe& describe, const Subject& subject) {
    if constexpr (std::invocable<Describe, JsonWriter&, const Subject&>) {
      describe(*this, subject);
    } else {
      describe(subject);
    }
  }

  void object(const std::function<void()>& fill);
  void scalar(std::string_view text);
  void scalar(int64_t number);
  void scalar(uint64_t number);
  void scalar(double number);  // null unless it is finite
  void scalar(Rounded value);
  void scalar(bool truth);
  void scalar(std::nullptr_t);
  void scalar(RawJson json);

  Stream& stream_;
};

// Only where the process has one.
inline void add_rank(JsonWriter& json, const trace::Process& process) {
  if (process.rank.is_known()) json.add("rank", process.rank.number);
}

// Quoted and escaped, for the rows of events, which are put together by hand for speed.
std::string json_string(std::string_view text);

}  // namespace furrow::output
