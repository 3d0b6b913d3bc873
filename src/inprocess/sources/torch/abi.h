// As much of ATen/record_function.h as Furrow needs. It has been the same from PyTorch 1.12 to the
// newest version here, and is no promise: check it before you raise that.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

namespace furrow::torch {

inline constexpr uint32_t kNewestMajor = 2;
inline constexpr uint32_t kNewestMinor = 14;

inline constexpr size_t kScopes = 10;
inline constexpr uint8_t kScriptScope = 2;
inline constexpr uint8_t kUserScope = 7;

// Its start, up to the scope among its StepCallbacks.
struct RecordFunction {
  const void* virtual_table;
  std::array<std::byte, 80> callbacks;
  uint64_t thread_id;
  uint8_t scope;
};

// An empty std::unique_ptr. Its destructor makes it be returned as that is.
struct NoContext {
  ~NoContext() {}  // NOLINT(*-use-equals-default)

  void* pointer = nullptr;
};

struct Callback {
  NoContext (*start)(const RecordFunction&);
  void (*end)(const RecordFunction&, void* context);
  double sampling_probability = 1;
  std::array<bool, kScopes> scopes{};
  bool needs_inputs = false;
  bool needs_outputs = false;
  bool needs_ids = false;
};

// A std::vector, whose memory the caller must free.
template <typename Item>
struct Vector {
  ~Vector() {}  // NOLINT(*-use-equals-default)

  [[nodiscard]] Item* begin() const { return first; }
  [[nodiscard]] Item* end() const { return last; }

  Item* first;
  Item* last;
  Item* room;
};

struct Library {
  uint64_t (*add_global_callback)(Callback);
  const char* (*name)(const RecordFunction*);
  bool (*is_async)(const RecordFunction*);
  Vector<Vector<int64_t>> (*input_sizes)(const RecordFunction&, bool flattens_lists);
  void (*operator_delete)(void*);
};

}  // namespace furrow::torch
