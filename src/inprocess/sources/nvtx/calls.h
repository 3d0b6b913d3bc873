// NVTX's functions in their fullest forms, which the others are put in terms of. A domain's handle
// points to its Scope, and a registered string's to its text.
#pragma once

#include "common/model/operations.h"
#include "inprocess/sources/annotation/ranges.h"
#include "inprocess/sources/nvtx/abi.h"

namespace furrow::nvtx {

using annotation::Scope;

inline constexpr Domain kDomain = Domain::kNvtx;

inline const Scope& scope_of(const Scope* handle) {
  return handle == nullptr ? annotation::kNoScope<kDomain> : *handle;
}

constexpr Attributes attributes_of(const char* message) {
  return {0, sizeof(Attributes), 0, 0, 0, {}, 0, 0, MessageType::kAscii, message};
}

// Whether any of it is recorded.
inline bool join() {
  const bool records_nccl = annotation::join(Domain::kNccl);
  return annotation::join(kDomain) || records_nccl;
}

void mark(const Scope* handle, const Attributes* attributes);
uint64_t start(const Scope* handle, const Attributes* attributes);
void stop(const Scope* handle, uint64_t id);

int push_in_domain(const Scope* handle, const Attributes* attributes);
int pop_in_domain(const Scope* handle);
// These are hot too.
int push(const Attributes* attributes);
int push_text(const char* message);
int pop();

const Scope* create_domain(const char* name);
const char* register_string(const Scope* handle, const char* text);
void name_category(const Scope* handle, uint32_t category, const char* name);
void name_thread(uint32_t tid, const char* name);
const void* create_resource(const Scope* handle, const ResourceAttributes* attributes);

// A wide string as UTF-8, cut a little past the longest name. Misuse is counted.
class Narrowed {
 public:
  explicit Narrowed(const wchar_t* wide);

  // Null for null.
  [[nodiscard]] const char* c_str() const { return is_null_ ? nullptr : bytes_.data(); }

 private:
  std::array<char, kMaxNameBytes + 8> bytes_;
  bool is_null_;
};

}  // namespace furrow::nvtx
