// The layouts and numbers of NVTX 2 and 3 that an injection library sees.
#pragma once

#include <cstddef>
#include <cstdint>

namespace furrow::nvtx {

inline constexpr int32_t kArgb = 1;

enum class MessageType : int32_t { kNone = 0, kAscii = 1, kWide = 2, kRegistered = 3 };

enum class PayloadType : uint32_t {
  kNone = 0,
  kUnsigned64 = 1,
  kSigned64 = 2,
  kDouble = 3,
  kUnsigned32 = 4,
  kSigned32 = 5,
  kFloat = 6,
  kStructured = 0xdfbd0009,
};

struct Attributes {
  uint16_t version;
  uint16_t size;
  uint32_t category;
  int32_t color_type;
  uint32_t color;
  PayloadType payload_type;
  int32_t reserved;
  uint64_t payload;
  MessageType message_type;
  const void* message;
};

inline constexpr int32_t kNativeThreadResource = 1 << 16 | 3;

struct ResourceAttributes {
  uint16_t version;
  uint16_t size;
  int32_t identifier_type;
  uint64_t identifier;
  MessageType message_type;
  const void* message;
};

enum class Module : int32_t { kCore = 1, kCuda, kOpenCl, kCudaRuntime, kDomains, kSync };

using Function = void (*)();

inline constexpr uint32_t kCallbacksTable = 1;
struct Callbacks {
  size_t size;
  // Each entry points to the place of one function, from entry 1 on.
  int (*get_functions)(Module module, Function*** table, unsigned* size);
};

inline constexpr uint32_t kVersionTable = 3;
struct VersionInfo {
  size_t size;
  uint32_t version;
  uint32_t reserved;
  void (*set_injection_version)(uint32_t version);
};

struct ExtensionInfo {
  struct Segment {
    size_t id;
    size_t slot_count;
    Function* slots;
  };

  uint16_t version;
  uint16_t size;
  uint16_t module;
  uint16_t compatibility;
  size_t segment_count;
  Segment* segments;
};

struct CounterAttributes {
  size_t size;
  uint64_t schema;
  const char* name;
  const char* description;
  uint64_t scope;
  const void* semantics;
  uint64_t id;
};

enum class EntryType : uint64_t {
  kInt = 5,
  kUnsigned = 6,
  kInt32 = 15,
  kUnsigned32 = 16,
  kInt64 = 17,
  kUnsigned64 = 18,
  kSize = 22,
  kAddress = 23,
  kRegistered = 1 << 24,  // and all above
};

struct SchemaEntry {
  uint64_t flags;
  EntryType type;
  const char* name;
  const char* description;
  uint64_t array_length;
  uint64_t offset;
  const void* semantics;
  const void* reserved;
};

struct SchemaAttributes {
  static constexpr uint64_t kNeeded = 1 << 4 | 1 << 5 | 1 << 8;  // the entries, their count, the id

  uint64_t given;
  const char* name;
  uint64_t type;
  uint64_t flags;
  const SchemaEntry* entries;
  size_t entry_count;
  size_t bytes;
  size_t alignment;
  uint64_t id;
};

struct StructuredPayload {
  uint64_t schema;
  size_t bytes;
  const void* data;
};

static_assert(sizeof(Attributes) == 48 && sizeof(ResourceAttributes) == 32);

}  // namespace furrow::nvtx
