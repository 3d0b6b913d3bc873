#pragma once

#include <optional>
#include <string>
#include <unordered_map>

#include "record/python/batch.h"
#include "record/python/layout.h"

namespace furrow::python {

// Reads a process's Python objects, with a system call or two for each.
class Objects {
 public:
  struct Text {
    std::string utf8;
    // The bytes that it was read from, from its length on.
    uint64_t address = 0;
    std::string raw;
  };

  Objects(const unwind::Memory& its_memory, const Layout& its_layout)
      : memory(its_memory), layout(its_layout) {}

  // 0 on failure.
  [[nodiscard]] uint64_t word(uint64_t address) const;
  // Empty on failure, or if the size is beyond belief.
  [[nodiscard]] std::string raw(Extent extent) const;

  // Whether the object's type has this name, and is not derived from the one that has.
  bool is_a(uint64_t object, std::string_view type_name);
  [[nodiscard]] std::optional<Text> text(uint64_t object) const;
  // The contents of a `bytes`, and of a tuple.
  [[nodiscard]] std::string bytes(uint64_t object) const;
  [[nodiscard]] std::vector<uint64_t> items(uint64_t tuple) const;

  const unwind::Memory& memory;
  const Layout layout;

 private:
  std::unordered_map<uint64_t, std::string> type_names_;
};

}  // namespace furrow::python
