#include "sdk/module_exit.h"

#include <cxxabi.h>
#include <dlfcn.h>
#include <link.h>

#include <span>

namespace furrow::sdk {
namespace {

// Destructors are filed under their module's __dso_handle. That symbol is hidden, but it is a word
// of data that holds its own address. Other such words do no harm.
__attribute__((no_sanitize("address", "thread"))) void file_under_each_handle(
    uintptr_t begin, uintptr_t end, void (*function)(void*)) {
  constexpr uintptr_t kWord = sizeof(uintptr_t);
  for (uintptr_t at = (begin + kWord - 1) / kWord * kWord; at + kWord <= end; at += kWord) {
    auto* word = reinterpret_cast<uintptr_t*>(at);
    if (*word == at) abi::__cxa_atexit(function, nullptr, word);
  }
}

// Gives the module that holds the address, or one with no segments.
dl_phdr_info module_with(const void* address) {
  struct Search {
    uintptr_t address;
    dl_phdr_info module;
  } search{reinterpret_cast<uintptr_t>(address), {}};
  dl_iterate_phdr(
      [](dl_phdr_info* info, size_t /*size*/, void* data) {
        auto& wanted = *static_cast<Search*>(data);
        for (const auto& segment : std::span(info->dlpi_phdr, info->dlpi_phnum)) {
          const uintptr_t offset = wanted.address - info->dlpi_addr - segment.p_vaddr;
          if (segment.p_type == PT_LOAD && offset < segment.p_memsz) wanted.module = *info;
        }
        return 0;
      },
      &search);
  return search.module;
}

}  // namespace

void before_destructors_of(const void* address, void (*function)(void*)) {
  const dl_phdr_info module = module_with(address);
  if (module.dlpi_phnum == 0) return;
  if (*module.dlpi_name != '\0') dlopen(module.dlpi_name, RTLD_LAZY | RTLD_NOLOAD);
  dlerror();
  for (const auto& segment : std::span(module.dlpi_phdr, module.dlpi_phnum)) {
    if (segment.p_type != PT_LOAD || (segment.p_flags & PF_W) == 0) continue;
    const uintptr_t begin = module.dlpi_addr + segment.p_vaddr;
    file_under_each_handle(begin, begin + segment.p_filesz, function);
  }
}

}  // namespace furrow::sdk
