// The programs and libraries in this process, from the loader's list.
//
// Nothing here but `open` waits for a dlopen that is under way. dladdr does, and so deadlocks when
// the library being opened waits for another thread, as a parallel region in its constructor does.
#pragma once

#include <dlfcn.h>
#include <link.h>

#include <algorithm>
#include <cerrno>
#include <cstdint>
#include <span>

#include "common/text/path.h"

namespace furrow {

struct AddressRange {
  [[nodiscard]] bool contains(const void* address) const {
    return reinterpret_cast<uintptr_t>(address) - begin < end - begin;
  }

  uintptr_t begin = 0;
  uintptr_t end = 0;
};

// Valid for as long as the module stays loaded. The default is no module, and tests as false.
class Module {
 public:
  using Segment = ElfW(Phdr);

  constexpr Module() = default;
  explicit Module(const dl_phdr_info& info)
      : bias_(info.dlpi_addr), segments_(info.dlpi_phdr, info.dlpi_phnum), path_(info.dlpi_name) {}

  explicit operator bool() const { return !segments_.empty(); }
  [[nodiscard]] bool is_program() const { return *this && path_.empty(); }

  // As the loader was given it, and terminated. It is empty for the program.
  [[nodiscard]] std::string_view path() const { return path_; }
  [[nodiscard]] std::string_view file_name() const { return file_name_of(path_); }
  [[nodiscard]] std::string_view folder() const { return folder_of(path_); }
  // For a message.
  [[nodiscard]] std::string_view title() const {
    return is_program() ? program_invocation_name : path_;
  }

  // What the loader has added to the addresses in the file.
  [[nodiscard]] uintptr_t bias() const { return bias_; }
  [[nodiscard]] std::span<const Segment> segments() const { return segments_; }
  [[nodiscard]] AddressRange range_of(const Segment& segment) const {
    return {bias_ + segment.p_vaddr, bias_ + segment.p_vaddr + segment.p_memsz};
  }
  // Null if no segment of that type holds the address.
  [[nodiscard]] const Segment* segment_at(const void* address, uint32_t type = PT_LOAD) const {
    const auto found = std::ranges::find_if(segments_, [&](const Segment& segment) {
      return segment.p_type == type && range_of(segment).contains(address);
    });
    return found != segments_.end() ? &*found : nullptr;
  }
  [[nodiscard]] bool contains(const void* address) const { return segment_at(address) != nullptr; }

  // From the first loaded segment to the last, or to the last before one with any of these flags.
  [[nodiscard]] AddressRange extent(uint32_t until_flags = 0) const {
    AddressRange all;
    for (const Segment& segment : segments_) {
      if (segment.p_type != PT_LOAD) continue;
      if ((segment.p_flags & until_flags) != 0) break;
      all = {all.end == 0 ? range_of(segment).begin : all.begin, range_of(segment).end};
    }
    return all;
  }

  // A handle for dlsym, which keeps the module loaded. Null on failure, with no dlerror left over.
  void* open(int flags = 0) const {  // NOLINT(modernize-use-nodiscard): some callers only pin it
    if (!*this) return nullptr;
    void* handle = dlopen(is_program() ? nullptr : path_.data(), RTLD_LAZY | RTLD_NOLOAD | flags);
    if (handle == nullptr) dlerror();
    return handle;
  }

 private:
  uintptr_t bias_ = 0;
  std::span<const Segment> segments_;
  std::string_view path_ = "";  // NOLINT(readability-redundant-string-init): data() is not null
};

// Shows `visit` each entry in the order of loading, until it returns true. No module goes away
// meanwhile, and `visit` must not call dlopen.
template <typename Visit>
void walk_loader_list(Visit visit) {
  dl_iterate_phdr([](dl_phdr_info* info, size_t /*size*/,
                     void* data) { return (*static_cast<Visit*>(data))(*info) ? 1 : 0; },
                  &visit);
}

// The first that passes the test.
template <typename Test>
Module find_module(Test test) {
  Module found;
  walk_loader_list([&](const dl_phdr_info& info) {
    if (const Module module(info); test(module)) found = module;
    return static_cast<bool>(found);
  });
  return found;
}

template <typename Pointee>
Module module_at(Pointee* code_or_data) {
  const auto* address = reinterpret_cast<const void*>(code_or_data);
  return find_module([address](const Module& each) { return each.contains(address); });
}

// The first whose file's name starts so.
inline Module module_named(std::string_view start) {
  return find_module([start](const Module& each) { return each.file_name().starts_with(start); });
}

// The one that the calling code is linked into.
[[gnu::visibility("hidden")]] inline Module own_module() { return module_at(&own_module); }

inline bool has_openmp_runtime() {
  return module_named("libgomp") || module_named("libomp.") || module_named("libomp-") ||
         module_named("libiomp");
}

}  // namespace furrow
