#include "common/discovery/cupti.h"

#include <dlfcn.h>
#include <link.h>

#include <algorithm>
#include <cstdlib>

#include "common/discovery/module.h"

namespace furrow::cuda {
namespace {

constexpr uint32_t kFirstSpelledVersion = 13'00'00;

uint32_t major_of_driver(uint32_t version) { return version / 1000; }
uint32_t major_of_cupti(uint32_t version) {
  return version >= kFirstSpelledVersion ? version / 1'00'00 : kOldestMajor;
}

// Python's, if any loaded library lies in it. With its last slash.
std::string_view packages_folder() {
  constexpr std::string_view kEnd = "-packages/";
  const std::string_view path = find_module([kEnd](const Module& each) {
                                  return each.path().find(kEnd) != kEnd.npos;
                                }).path();
  return {path.data(), path.empty() ? 0 : path.rfind(kEnd) + kEnd.size()};
}

std::string_view text_or_none(const char* text) { return text == nullptr ? "" : text; }

void* open_cupti(const char* path) { return dlopen(path, RTLD_LAZY | RTLD_LOCAL); }

// A process has room for one library of each name, so the program's own toolkit comes first.
void* search(uint32_t newest_major) {
  void* library = nullptr;
  const auto try_in = [&](std::string_view root, std::string_view folder) {
    for (uint32_t major = newest_major; library == nullptr && major >= kOldestMajor; --major)
      library = open_cupti((Text() << root << folder << "libcupti.so." << major).c_str());
  };
  const auto try_under = [&](std::string_view root, std::initializer_list<const char*> folders) {
    if (root.empty()) return;
    for (const char* folder : folders) try_in(root, folder);
  };
  const auto try_toolkit = [&](const char* root) {
    try_under(text_or_none(root), {"/lib64/", "/lib/", "/extras/CUPTI/lib64/"});
  };

  try_under(
      module_named("libcudart").folder(),
      {"", "../../cuda_cupti/lib/", "../extras/CUPTI/lib64/", "../../../extras/CUPTI/lib64/"});
  try_under(packages_folder(), {"nvidia/cu13/lib/", "nvidia/cuda_cupti/lib/"});
  for (const char* name : {"CUDA_HOME", "CUDA_PATH", "CONDA_PREFIX"})
    try_toolkit(std::getenv(name));
  try_in("", "");
  try_toolkit("/usr/local/cuda");
  try_toolkit("/opt/cuda");
  return library;
}

void* find_cupti(const char* named, uint32_t driver_major, Text& problem) {
  const char* chosen = named;
  for (const char* start : {"libcupti.so", "libcupti-"}) {
    if (const Module loaded = module_named(start); loaded && chosen == nullptr)
      chosen = loaded.path().data();
  }
  const uint32_t major = std::min(driver_major, kNewestMajor);
  void* library = chosen != nullptr ? open_cupti(chosen) : search(major);
  const char* error = dlerror();
  if (library != nullptr) return library;
  if (chosen != nullptr) {
    problem << "CUPTI cannot be loaded (" << text_or_none(error) << "); check " << kCuptiVariable;
  } else {
    problem << "there is no libcupti.so." << major
            << "; install CUPTI (conda-forge: cuda-cupti), or name its file in " << kCuptiVariable;
  }
  return nullptr;
}

}  // namespace

uint32_t version_of_driver(void* library) {
  auto* get = reinterpret_cast<int (*)(int*)>(
      library == nullptr ? nullptr : dlsym(library, "cuDriverGetVersion"));
  int version = 0;
  return get != nullptr && get(&version) == 0 ? static_cast<uint32_t>(version) : 0;
}

void add_driver_name(Text& text, uint32_t version) {
  text << "CUDA " << major_of_driver(version) << "." << version % 1000 / 10;
}

void add_cupti_name(Text& text, uint32_t version) {
  if (version < kFirstSpelledVersion) {
    text << "CUPTI of API version " << version;
  } else {
    text << "CUPTI " << major_of_cupti(version) << "." << version / 100 % 100;
  }
}

bool Cupti::load(uint32_t driver_version, Text& problem) {
  // With no driver, even cuptiGetVersion overflows the stack in CUPTI 13.2.
  if (driver_version == 0) {
    problem << "there is no working " << kDriverLibrary << "; install NVIDIA's driver";
    return false;
  }
  const uint32_t driver_major = major_of_driver(driver_version);
  if (driver_major < kOldestMajor) {
    add_driver_name(problem << "the driver is for ", driver_version);
    problem << "; install one for CUDA " << kOldestMajor << " or later";
    return false;
  }

  const char* named = std::getenv(kCuptiVariable);
  if (text_or_none(named).empty()) named = nullptr;
  void* library = find_cupti(named, driver_major, problem);
  const link_map* map = nullptr;
  if (library == nullptr || dlinfo(library, RTLD_DI_LINKMAP, static_cast<void*>(&map)) != 0)
    return false;
  path = map->l_name;

  const char* missing = nullptr;
#define FURROW_LOOK_UP(name, ...)                                           \
  (name) = reinterpret_cast<decltype(name)>(dlsym(library, "cupti" #name)); \
  if ((name) == nullptr) missing = "cupti" #name;
  FURROW_CUPTI_FUNCTIONS(FURROW_LOOK_UP)
#undef FURROW_LOOK_UP
  if (missing != nullptr) {
    dlerror();
    problem << path << " has no " << missing << "; name a CUPTI in " << kCuptiVariable;
    return false;
  }

  GetVersion(&version);
  const uint32_t major = major_of_cupti(version);
  const bool is_known = version >= kOldestVersion && version <= kNewestVersion;
  const bool may_be_tried = version > kNewestVersion && major == kNewestMajor;
  if (major <= driver_major && (is_known || (may_be_tried && named != nullptr))) return true;

  add_cupti_name(problem << path << " is ", version);
  if (is_known) {
    add_driver_name(problem << ", which is too new for the driver, of ", driver_version);
  } else {
    add_cupti_name(problem << ", and Furrow knows those from CUDA " << kOldestMajor << " to ",
                   kNewestVersion);
  }
  problem << "; name another in " << kCuptiVariable
          << (may_be_tried ? ", or this one to use it regardless" : "");
  return false;
}

const char* Cupti::text_of(Result result) const {
  const char* text = nullptr;
  return GetResultString(result, &text) == Result::kSuccess && text != nullptr ? text : "an error";
}

}  // namespace furrow::cuda
