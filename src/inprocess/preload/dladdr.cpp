// Programs find a library's file by asking dladdr about one of its functions. For an interposed one
// that would name Furrow, so a wrapper's address is given the name of the symbol that leads to it.
#include <dlfcn.h>

#include "inprocess/support/loaded_objects.h"

// NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name)
extern "C" [[gnu::visibility("default")]] int dladdr(const void* address, Dl_info* info) noexcept {
  using namespace furrow;
  void* unused = nullptr;
  if (dladdr1(address, info, &unused, RTLD_DL_LINKMAP) == 0) return 0;
  const std::string_view file = info->dli_fname != nullptr ? info->dli_fname : "";
  const bool is_furrows = file.ends_with(FURROW_PRELOAD_FILE) ||
                          file.find("librocprofiler-sdk.so") != std::string_view::npos;
  if (!is_furrows || info->dli_saddr == address) return 1;

  const LoadedObjects loaded;
  for (const LoadedObject& library : loaded.all()) {
    for (const ElfW(Sym) & symbol : library.symbols()) {
      if (library.function_of(symbol) != address) continue;
      dladdr1(&symbol, info, &unused, RTLD_DL_LINKMAP);
      info->dli_sname = library.name_of(symbol).data();
      info->dli_saddr = const_cast<void*>(address);
      return 1;
    }
  }
  return 1;
}
