// The two sides that this source stands between, and ways to question the driver.
#pragma once

#include <algorithm>
#include <array>
#include <cstdlib>
#include <cstring>
#include <span>

#include "common/model/opencl.h"
#include "common/model/recorder_link.h"

namespace furrow::opencl {

// The loader's own functions. Calls through it are not recorded.
inline constinit Dispatch driver{};
inline constinit const RecorderLink* recorder = nullptr;

inline uint64_t word_of(const void* handle) { return reinterpret_cast<uintptr_t>(handle); }

// The answer of a clGet...Info function, or zero.
template <typename Value, typename Function, typename... Question>
Value ask(Function function, Question... question) {
  std::array<Value, 1> value{};
  const cl_int status = function(question..., sizeof value, value.data(), nullptr);
  return status == kSuccess ? value[0] : Value{};
}

// The same for an answer of any length, which is empty if there is none.
template <typename Item>
class Answer {
 public:
  template <typename Function, typename... Question>
  explicit Answer(Function function, Question... question) {
    if (function(question..., sizeof few_, few_.data(), &bytes_) == kSuccess) return;
    if (function(question..., 0, nullptr, &bytes_) == kSuccess) many_ = std::malloc(bytes_);
    if (many_ == nullptr || function(question..., bytes_, many_, nullptr) != kSuccess) bytes_ = 0;
  }
  Answer(const Answer&) = delete;
  Answer& operator=(const Answer&) = delete;
  ~Answer() {
    if (many_ != nullptr) std::free(many_);
  }

  [[nodiscard]] std::span<const Item> items() const {
    return {many_ != nullptr ? static_cast<const Item*>(many_) : few_.data(), bytes_ / kItemBytes};
  }
  [[nodiscard]] std::string_view text() const {
    return {items().data(), strnlen(items().data(), bytes_)};
  }

 private:
  static constexpr size_t kItemBytes = sizeof(std::array<Item, 1>);

  std::array<Item, 256 / kItemBytes> few_;
  void* many_ = nullptr;
  size_t bytes_ = 0;
};

// Answers as a clGet...Info function does.
inline cl_int reply(std::span<const std::byte> answer, size_t room, void* value, size_t* size) {
  if (value != nullptr && room < answer.size()) return kInvalidValue;
  if (value != nullptr) std::ranges::copy(answer, static_cast<std::byte*>(value));
  if (size != nullptr) *size = answer.size();
  return kSuccess;
}

}  // namespace furrow::opencl
