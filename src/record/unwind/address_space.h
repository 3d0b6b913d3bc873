#pragma once

#include <sys/types.h>

#include <functional>
#include <map>
#include <memory>
#include <string>

#include "record/unwind/mapped_file.h"
#include "record/unwind/memory.h"
#include "record/unwind/module.h"

namespace furrow::unwind {

class Sites;

// Which module is where, in one program image.
class AddressSpace {
 public:
  AddressSpace(pid_t pid, Modules& modules, const Memory& memory);
  // For a child that has been forked, and has the mappings of `parent`.
  AddressSpace(pid_t pid, const AddressSpace& parent, const Memory& memory);
  AddressSpace(const AddressSpace&) = delete;
  AddressSpace& operator=(const AddressSpace&) = delete;
  ~AddressSpace();

  // Starts afresh, from /proc. Returns false, and keeps what it had, if that cannot be read.
  bool read_maps();
  // It takes the place of whatever it overlaps.
  void map(const Region& region);

  // Each module whose path is wanted, and what to add to its own addresses. Others stay unopened.
  void for_each_module(const std::function<bool(std::string_view path)>& is_wanted,
                       const std::function<void(const Module&, uint64_t bias)>& take);
  // It changes whenever the modules do.
  [[nodiscard]] uint64_t version() const { return version_; }

  // The rest is for the unwinder.

  struct Located {
    Module* module;  // null for code that is in no file
    uint64_t bias;
  };
  // None if there is no code at that address.
  std::optional<Located> locate(uint64_t address);
  [[nodiscard]] bool has_code_at(uint64_t address) const;
  // The lowest address, and the end of the highest mapping.
  [[nodiscard]] std::pair<uint64_t, uint64_t> bounds_of_code() const;
  // Whether the process has those modules where this has them.
  [[nodiscard]] bool still_maps(std::span<const Module* const> modules) const;
  // From the module's file if there is one, since the process may have ended. Fewer at its end.
  std::string code_at(uint64_t address, size_t count);

  [[nodiscard]] const Memory& memory() const { return process_.memory; }
  [[nodiscard]] Modules& modules() const { return modules_; }
  [[nodiscard]] Sites& sites() const { return *sites_; }

 private:
  struct Mapped {
    Region region;
    std::optional<FileStamp> stamp{};
    std::shared_ptr<Module> module{};  // opened when it is first needed
    uint64_t bias = 0;
  };

  Located open(Mapped& mapped);
  void unmap(uint64_t start, uint64_t end);

  Process process_;
  Modules& modules_;
  std::map<uint64_t, Mapped> by_end_;
  uint64_t version_ = 0;
  std::unique_ptr<Sites> sites_;
};

}  // namespace furrow::unwind
