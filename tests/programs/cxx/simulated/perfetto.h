// As much of the Perfetto SDK as the C++ layer uses. It prints what it is given, a line each.
#pragma once

#include <cstdint>
#include <iostream>
#include <string>

#define SIMULATED_PERFETTO
#define PERFETTO_DEFINE_CATEGORIES(...) constexpr perfetto::Category kCategories[] = {__VA_ARGS__}

namespace perfetto {

struct Category {
  constexpr explicit Category(const char* text) : name(text) {}
  constexpr Category SetDescription(const char* text) const {
    Category described = *this;
    described.description = text;
    return described;
  }
  const char* name;
  const char* description = "";
};

class DebugAnnotation {
 public:
  void set_name(const char* text, size_t size) { set_name({text, size}); }
  void set_name(const std::string& text) { std::cout << text; }
  void set_string_value(const char* text, size_t size) { set_string_value({text, size}); }
  void set_string_value(const std::string& text) { print("string", text); }
  void set_bool_value(bool value) { print("bool", value); }
  void set_int_value(int64_t value) { print("int", value); }
  void set_uint_value(uint64_t value) { print("uint", value); }
  void set_double_value(double value) { print("real", value); }
  void set_pointer_value(uint64_t value) { print("pointer", value); }

 private:
  template <typename T>
  void print(const char* type, const T& value) {
    std::cout << ',' << type << ',' << value << '\n';
  }
};

struct TrackEvent {
  DebugAnnotation* add_debug_annotations() { return &annotation; }
  DebugAnnotation annotation;
};

struct EventContext {
  TrackEvent* event() { return &current; }
  TrackEvent current;
};

}  // namespace perfetto
