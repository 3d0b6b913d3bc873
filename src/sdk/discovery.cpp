#include "sdk/discovery.h"

#include <dlfcn.h>
#include <link.h>
#include <strings.h>

#include <algorithm>
#include <cerrno>
#include <cstdlib>

#include "probe/warning.h"

// This reference is also what makes the linker export a program's own definition.
#pragma weak rocprofiler_configure

namespace furrow::sdk {
namespace {

constexpr const char* kConfigure = "rocprofiler_configure";

std::string_view listed_libraries() {
  const char* list = secure_getenv("ROCP_TOOL_LIBRARIES");
  return list != nullptr ? list : "";
}

// Calls `found` with what each loaded library gives for the symbol. That may be from a library that
// it depends on. A library that has it stays loaded.
template <typename Found>
void look_in_each_library(const char* symbol, Found found) {
  std::vector<std::string> paths;
  dl_iterate_phdr(
      [](dl_phdr_info* info, size_t /*size*/, void* list) {
        static_cast<std::vector<std::string>*>(list)->emplace_back(info->dlpi_name);
        return 0;
      },
      &paths);
  for (const std::string& path : paths) {
    void* library = dlopen(path.empty() ? nullptr : path.c_str(), RTLD_LAZY | RTLD_NOLOAD);
    if (library == nullptr) continue;
    if (void* address = dlsym(library, symbol)) {
      found(address);
    } else {
      dlclose(library);
    }
  }
  dlerror();
}

void* load_listed(const std::string& path) {
  void* library = dlopen(path.c_str(), RTLD_LAZY | RTLD_LOCAL);
  if (library == nullptr) {
    probe::warn({"the tool ", path, " in ROCP_TOOL_LIBRARIES was left out: ", dlerror()});
    return nullptr;
  }
  void* configure = dlsym(library, kConfigure);
  if (configure == nullptr) {
    probe::warn({path, " in ROCP_TOOL_LIBRARIES is not a tool: it does not export ", kConfigure,
                 " with C linkage"});
  }
  return configure;
}

}  // namespace

std::vector<FoundTool> find_tools(rocprofiler_configure_func_t forced) {
  std::vector<FoundTool> tools;
  const auto add = [&tools](void* address) {
    const auto configure = reinterpret_cast<rocprofiler_configure_func_t>(address);
    if (configure == nullptr || std::ranges::count(tools, configure, &FoundTool::configure) != 0)
      return;
    Dl_info place{};
    dladdr(address, &place);
    tools.push_back({configure, place.dli_fname != nullptr ? place.dli_fname : "with no name"});
  };

  add(reinterpret_cast<void*>(forced));
  for (std::string_view rest = listed_libraries(); !rest.empty();) {
    const std::string path(rest.substr(0, rest.find(':')));
    rest.remove_prefix(std::min(rest.size(), path.size() + 1));
    if (!path.empty()) add(load_listed(path));
  }
  add(reinterpret_cast<void*>(&rocprofiler_configure));
  // A library that was opened privately does not start tools by being there.
  if (dlsym(RTLD_DEFAULT, kConfigure) != nullptr) look_in_each_library(kConfigure, add);
  dlerror();
  return tools;
}

bool tools_are_in_sight() {
  if (&rocprofiler_configure != nullptr || !listed_libraries().empty()) return true;
  const bool found = dlsym(RTLD_DEFAULT, kConfigure) != nullptr;
  dlerror();
  return found;
}

void tell_roctx_of_tools() {
  look_in_each_library("roctx_expect_tools",
                       [](void* expect) { reinterpret_cast<void (*)()>(expect)(); });
}

bool is_switched_on(const char* variable) {
  const char* value = std::getenv(variable);
  if (value == nullptr) return false;
  const auto is = [value](const char* word) { return strcasecmp(value, word) == 0; };
  return is("on") || is("true") || is("yes") || is("y") || is("t") || std::atoi(value) != 0;
}

}  // namespace furrow::sdk
