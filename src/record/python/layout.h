// Where each version of CPython keeps what is read of it. tests/record/python holds these numbers
// against the interpreters' own headers.
#pragma once

#include <cstdint>
#include <optional>
#include <span>

namespace furrow::python {

inline constexpr int kOldestMinor = 9, kNewestMinor = 14;

// Offsets in bytes. Where a version lacks a member, or it is not needed there, it is 0.
struct Layout {
  struct {
    uint16_t interpreters;
  } runtime;
  struct {
    uint16_t next, threads, collecting;
  } interpreter;
  struct {
    uint16_t next, pthread, frame, cframe;
  } thread;
  // From 3.10 to 3.12, each call of the evaluation loop has one of these on the native stack.
  struct {
    uint16_t frame, previous;
  } cframe;
  struct {
    uint16_t previous, code, instruction;
    uint16_t entry;  // `is_entry` in 3.11, and later `owner`
    uint16_t stack_top, globals;
    uint16_t copy;  // with no GIL, threads run copies of the bytecode
  } frame;
  struct {
    uint16_t flags, first_line, file, name, bytecode, lines, version, copies;
  } code;
  struct {
    uint16_t type, size, type_name, bytes;
  } object;
  struct {
    uint16_t state, kind_bit, ascii, compact;
  } text;
  // Only to find qualified names, before 3.11.
  struct {
    uint16_t constants, function_code, function_closure, function_name, type_flags, type_dict,
        dict_keys;
  } naming;

  uint16_t minor;
};

// From 3.13, `_PyRuntime` starts with a table of offsets, which is at most this long.
inline constexpr size_t kPublishedWords = 96;

// Nothing if 3.`minor` is not known, or if what it publishes makes no sense.
std::optional<Layout> layout_of(int minor, std::span<const uint64_t, kPublishedWords> published);

}  // namespace furrow::python
