// Describes the types of arguments and results, so that one piece of code can handle all calls.
#pragma once

#include <rocprofiler-sdk/hip.h>
#include <rocprofiler-sdk/hsa.h>

#include <array>
#include <cstddef>
#include <cstring>
#include <span>
#include <type_traits>
#include <typeinfo>

namespace furrow::amd {

// The letters are those of CallSpec.
enum class Form : char {
  kUnsigned = 'u',
  kSigned = 's',
  kAddress = 'a',
  kReal = 'r',
  kStruct = 0,
};

struct Field {
  const char* name;
  uint8_t offset;
  uint8_t size;
  Form form;
};

struct ValueType {
  const std::type_info* info;
  uint8_t size;
  uint8_t alignment;
  uint8_t stars;
  Form form;
  std::span<const Field> fields;  // of a struct that is small enough to show
  const ValueType* pointee;       // if that can be shown
};

template <typename Type>
constexpr Form form_of() {
  if constexpr (std::is_enum_v<Type>) return form_of<std::underlying_type_t<Type>>();
  if (std::is_pointer_v<Type>) return Form::kAddress;
  if (std::is_class_v<Type>) return Form::kStruct;
  if (std::is_floating_point_v<Type>) return Form::kReal;
  return std::is_signed_v<Type> ? Form::kSigned : Form::kUnsigned;
}

#define FURROW_FIELD(name) \
  Field { #name, offsetof(Type, name), sizeof(Type::name), form_of<decltype(Type::name)>() }

template <typename Type>
constexpr auto fields_of() {
  if constexpr (requires { &Type::handle; }) {
    return std::array{Field{"handle", 0, sizeof(Type), Form::kAddress}};
  } else if constexpr (std::is_same_v<Type, hipChannelFormatDesc>) {
    return std::array{FURROW_FIELD(x), FURROW_FIELD(y), FURROW_FIELD(z), FURROW_FIELD(w),
                      FURROW_FIELD(f)};
  } else if constexpr (requires { &Type::z; }) {
    return std::array{FURROW_FIELD(x), FURROW_FIELD(y), FURROW_FIELD(z)};
  } else if constexpr (std::is_same_v<Type, hipExtent>) {
    return std::array{FURROW_FIELD(width), FURROW_FIELD(height), FURROW_FIELD(depth)};
  } else if constexpr (std::is_same_v<Type, hipPitchedPtr>) {
    return std::array{FURROW_FIELD(ptr), FURROW_FIELD(pitch), FURROW_FIELD(xsize),
                      FURROW_FIELD(ysize)};
  } else {
    return std::span<const Field>();
  }
}

#undef FURROW_FIELD

template <typename Type>
inline constexpr auto kFields = fields_of<Type>();

template <typename Type>
inline constexpr uint8_t kStars = 0;
template <typename Type>
inline constexpr uint8_t kStars<Type*> = 1 + kStars<std::remove_cv_t<Type>>;

// A `char*` is a text, or room for one.
template <typename Type>
concept CanBeShown = (std::is_scalar_v<Type> && !std::is_same_v<Type, char>) ||
                     (std::is_class_v<Type> && !kFields<Type>.empty());

template <typename Type>
constexpr const ValueType* pointee_of();

template <typename Type>
inline constexpr ValueType kValueType = {&typeid(Type),
                                         sizeof(Type),  // NOLINT(bugprone-sizeof-*)
                                         alignof(Type), kStars<Type>,      form_of<Type>(),
                                         kFields<Type>, pointee_of<Type>()};

template <typename Type>
constexpr const ValueType* pointee_of() {
  using Pointee = std::remove_cv_t<std::remove_pointer_t<Type>>;
  if constexpr (std::is_pointer_v<Type> && CanBeShown<Pointee>) return &kValueType<Pointee>;
  return nullptr;
}

// Where a value goes in a struct whose members so far end at `end`.
constexpr size_t place_after(size_t end, const ValueType& type) {
  return (end + type.alignment - 1) & -size_t{type.alignment};
}

template <typename Number>
Number number_at(const void* place) {
  Number number;
  std::memcpy(&number, place, sizeof number);
  return number;
}

// As the recorder takes it. No API has a signed number of under four bytes, or a double.
inline uint64_t word_at(const void* place, uint8_t size, Form form) {
  if (size == 8) return number_at<uint64_t>(place);
  if (size != 4) return size == 2 ? number_at<uint16_t>(place) : number_at<uint8_t>(place);
  if (form == Form::kUnsigned) return number_at<uint32_t>(place);
  if (form == Form::kSigned) return static_cast<uint64_t>(int64_t{number_at<int32_t>(place)});
  const double real = number_at<float>(place);
  return number_at<uint64_t>(&real);
}

}  // namespace furrow::amd
