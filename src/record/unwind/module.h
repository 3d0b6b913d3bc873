#pragma once

#include <sys/types.h>

#include <map>
#include <memory>
#include <string>
#include <tuple>

#include "base/file.h"
#include "record/unwind/frame_table.h"
#include "record/unwind/mapped_file.h"

namespace furrow::unwind {

// A program's or a library's file, or the vDSO. All processes that map it share one.
class Module {
 public:
  Module(std::string path, MappedFile file);
  Module(const Module&) = delete;
  Module& operator=(const Module&) = delete;

  // As the process sees it, with no " (deleted)". The vDSO's is "[vdso]".
  [[nodiscard]] const std::string& path() const { return path_; }
  // The very file that is mapped, whatever is at its path now. It is closed if that one could not
  // be had. Other threads may read it with pread or mmap.
  [[nodiscard]] const File& file() const { return mapped_.file; }
  // Whether the file has been rewritten in place since it was opened, so that what was just read
  // from it is not to be believed. Any thread may ask.
  [[nodiscard]] bool has_changed() const { return mapped_.has_changed(); }

  [[nodiscard]] const FileStamp& stamp() const { return mapped_.stamp; }
  [[nodiscard]] const ElfLayout& layout() const { return mapped_.layout; }

 private:
  friend class Modules;

  std::string path_;
  MappedFile mapped_;
  std::optional<FrameTable> eh_frame_;
  std::optional<FrameTable> debug_frame_;
  uint64_t last_use_ = 0;
};

// Opens each file once. A module stays in its place, and lasts until `take_unused` gives it away.
class Modules {
 public:
  // `stamp` is the file's at the time when the region was mapped.
  std::shared_ptr<Module> open(const Process& process, const Region& region,
                               const std::optional<FileStamp>& stamp);

  // Those of the function that holds the module's own address, or null.
  std::shared_ptr<const FrameRules> rules_at(Module& module, uint64_t address);

  // The modules that no address space maps any more, but for the `kept` that were opened last.
  // Calling it now and then keeps memory and descriptors bounded. The caller holds them until it
  // has named their frames, and then forgets them, since others may come at the same addresses.
  std::vector<std::shared_ptr<const Module>> take_unused(size_t kept = 64);

 private:
  std::multimap<std::tuple<dev_t, uint64_t, std::string>, std::shared_ptr<Module>> modules_;
  uint64_t uses_ = 0;
  size_t rule_bytes_ = 0;
};

}  // namespace furrow::unwind
