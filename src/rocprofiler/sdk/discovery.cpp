#include "rocprofiler/sdk/discovery.h"

#include <cxxabi.h>
#include <dlfcn.h>
#include <strings.h>

#include <algorithm>
#include <cstdlib>

#include "inprocess/support/sdk_file.h"

// This reference is also what makes the linker export a program's own definition.
#pragma weak rocprofiler_configure

namespace furrow::sdk {
namespace {

constexpr const char* kConfigure = "rocprofiler_configure";

// Calls `found` with what each loaded library gives for the symbol. That may be from a library that
// it depends on. A library that has it stays loaded.
template <typename Found>
void look_in_each_library(const char* symbol, Found found) {
  // Copies, since another thread may unload a library meanwhile.
  std::vector<std::string> paths;
  find_module([&paths](const Module& each) {
    paths.emplace_back(each.path());
    return false;
  });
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
    warn({"the tool ", path, " in ROCP_TOOL_LIBRARIES was left out: ", dlerror()});
    return nullptr;
  }
  void* configure = dlsym(library, kConfigure);
  if (configure == nullptr) {
    warn({path, " in ROCP_TOOL_LIBRARIES is not a tool: it does not export ", kConfigure,
          " with C linkage"});
  }
  return configure;
}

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

}  // namespace

std::vector<FoundTool> find_tools(rocprofiler_configure_func_t forced) {
  std::vector<FoundTool> tools;
  const auto add = [&tools](void* address) {
    const auto configure = reinterpret_cast<rocprofiler_configure_func_t>(address);
    if (configure == nullptr || std::ranges::count(tools, configure, &FoundTool::configure) != 0)
      return;
    const Module module = module_at(address);
    tools.push_back({configure, std::string(module ? module.title() : "with no name")});
  };

  add(reinterpret_cast<void*>(forced));
  for (std::string_view rest = listed_tools(); !rest.empty();) {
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
  if (&rocprofiler_configure != nullptr || tools_are_listed()) return true;
  const bool found = dlsym(RTLD_DEFAULT, kConfigure) != nullptr;
  dlerror();
  return found;
}

void tell_roctx_of_tools() {
  look_in_each_library("roctx_expect_tools",
                       [](void* expect) { reinterpret_cast<void (*)()>(expect)(); });
}

void before_destructors_of(const void* address, void (*function)(void*)) {
  const Module module = module_at(address);
  module.open();
  for (const Module::Segment& segment : module.segments()) {
    if (segment.p_type != PT_LOAD || (segment.p_flags & PF_W) == 0) continue;
    const uintptr_t begin = module.range_of(segment).begin;
    file_under_each_handle(begin, begin + segment.p_filesz, function);
  }
}

bool is_switched_on(const char* variable) {
  const char* value = std::getenv(variable);
  if (value == nullptr) return false;
  const auto is = [value](const char* word) { return strcasecmp(value, word) == 0; };
  return is("on") || is("true") || is("yes") || is("y") || is("t") || std::atoi(value) != 0;
}

}  // namespace furrow::sdk
