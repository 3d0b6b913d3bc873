#pragma once

#include <sys/types.h>

#include <functional>
#include <string>

#include "record/unwind/memory.h"
#include "record/unwind/module.h"

namespace furrow::unwind {

// A mapping of code.
struct Region {
  uint64_t start = 0;
  uint64_t end = 0;
  uint64_t file_offset = 0;
  dev_t device = 0;
  uint64_t inode = 0;
  std::string path{};  // as the kernel gives it
};

// Which module is where, in one program image.
class AddressSpace {
 public:
  AddressSpace(pid_t pid, Modules& modules, const Memory& memory);

  // Starts afresh, from /proc. Returns false, and keeps what it had, if that cannot be read.
  bool read_maps();
  // It takes the place of whatever it overlaps.
  void map(const Region& region);

  // Each module whose path is wanted, and what to add to its own addresses. Others stay unopened.
  void for_each_module(const std::function<bool(std::string_view path)>& is_wanted,
                       const std::function<void(const Module&, uint64_t bias)>& take);
  // It changes whenever the modules do.
  [[nodiscard]] uint64_t version() const;
};

}  // namespace furrow::unwind
