#include "launch/environment.h"

#include <elf.h>
#include <fcntl.h>
#include <unistd.h>

#include <algorithm>

#include "base/error.h"
#include "base/file.h"
#include "launch/installation.h"
#include "launch/program.h"
#include "model/amd_register.h"
#include "model/amd_runtimes.h"
#include "model/cuda.h"
#include "model/invitation.h"

namespace furrow::launch {
namespace {

class Environment {
 public:
  Environment() {
    for (char** entry = environ; *entry != nullptr; ++entry) entries.emplace_back(*entry);
  }

  std::string get(std::string_view name) { return entry(name).substr(name.size() + 1); }
  void set(std::string_view name, std::string_view value) {
    entry(name) = fmt::format("{}={}", name, value);
  }

  // For lists with colons between their items.
  void prepend(std::string_view name, const std::string& item) {
    if (!lists(name, item)) set(name, join(item, get(name)));
  }
  void append(std::string_view name, const std::string& item) {
    if (!lists(name, item)) set(name, join(get(name), item));
  }

  void unset(std::string_view name) { std::erase(entries, std::string(entry(name))); }

  std::vector<std::string> entries;

 private:
  bool lists(std::string_view name, const std::string& item) {
    return (':' + get(name) + ':').find(':' + item + ':') != std::string::npos;
  }

  static std::string join(const std::string& first, const std::string& second) {
    return first + (first.empty() || second.empty() ? "" : ":") + second;
  }

  std::string& entry(std::string_view name) {
    const std::string prefix = fmt::format("{}=", name);
    const auto found = std::ranges::find_if(
        entries, [&](const std::string& entry) { return entry.starts_with(prefix); });
    return found != entries.end() ? *found : entries.emplace_back(prefix);
  }
};

constexpr uint32_t kDeviceDomains =
    bit_of(Domain::kKernel) | bit_of(Domain::kCopy) | bit_of(Domain::kAlloc);

// How NVTX, ITT and CUDA find a tracer.
struct Injection {
  [[nodiscard]] bool is_recorded(const ring::Settings& settings) const {
    return settings.records(domain) || (settings.domains & other_domains) != 0;
  }
  [[nodiscard]] std::filesystem::path library() const {
    return file == nullptr ? preload_library() : preload_library().replace_filename(file);
  }

  Domain domain;
  const char* variable;
  uint32_t other_domains = 0;  // that come the same way
  const char* file = nullptr;  // unless it is the preloaded library
};
constexpr std::array kInjections = {
    Injection{Domain::kNvtx, "NVTX_INJECTION64_PATH", bit_of(Domain::kNccl)},
    Injection{Domain::kItt, "INTEL_LIBITTNOTIFY64"},
    Injection{Domain::kCuda, kCudaInjectionVariable, kDeviceDomains, kCudaLibrary}};

// Null unless the user has named another tracer, which then stays.
const char* rival_in(const Injection& injection) {
  const char* value = std::getenv(injection.variable);
  const bool is_rival = value != nullptr && *value != '\0' &&
                        std::filesystem::path(value).filename() != injection.library().filename();
  return is_rival ? value : nullptr;
}

std::filesystem::path installed(std::filesystem::path library) {
  if (access(library.c_str(), R_OK) != 0) {
    throw Error("cannot read {}: {}; install Furrow again", library.string(), reason());
  }
  return library;
}

// Null unless the user has named a library that is not Furrow's, which then stays.
const char* rival_for_amd() {
  const char* value = std::getenv(kRegisterVariable);
  if (value == nullptr || *value == '\0') return nullptr;
  const std::filesystem::path library(value);
  std::error_code ignored;
  const bool is_own =
      library.filename() == kEntranceLibrary ||
      std::filesystem::equivalent(library.parent_path(), rocm_path() / "lib", ignored);
  return is_own ? nullptr : value;
}

// Its loader would print an error about the preloaded library.
bool is_32_bit(const std::string& program) try {
  std::array<char, EI_NIDENT> start{};
  const File file = File::open(find_program(program), O_RDONLY | O_NONBLOCK);
  return file.read_at(0, start) == start.size() &&
         std::string_view(start.data(), SELFMAG) == ELFMAG && start[EI_CLASS] == ELFCLASS32;
} catch (const CannotRun&) {
  return false;  // a rank's first word need not name its program
}

}  // namespace

std::vector<std::string> obstacles_in_environment(const ring::Settings& settings) {
  std::vector<std::string> obstacles;
  for (const Injection& injection : kInjections) {
    const char* rival = rival_in(injection);
    if (rival == nullptr || !injection.is_recorded(settings)) continue;
    obstacles.push_back(
        fmt::format("{} is not recorded, because {} gives it to {}; unset that to record it",
                    name_of(injection.domain), injection.variable, rival));
  }
  if (const char* rival = rival_for_amd(); rival != nullptr && records_amd(settings)) {
    obstacles.push_back(
        fmt::format("AMD's runtimes from ROCm 6.2 on are not recorded, because {} gives them to "
                    "{}; unset that to record them",
                    kRegisterVariable, rival));
  }
  return obstacles;
}

std::vector<std::string> traced_environment(const std::filesystem::path& session,
                                            const ring::Settings& settings,
                                            const std::string& invitation,
                                            const std::vector<std::string>& command) {
  const std::filesystem::path library = installed(preload_library());
  if (library.string().find_first_of(":;") != std::string::npos) {
    throw Error("the loader cannot use {}; move Furrow to a path with no colon or semicolon",
                library.string());
  }

  Environment environment;
  environment.set(ring::kSessionVariable, session.string());
  // A space splits LD_PRELOAD, but not LD_LIBRARY_PATH.
  const bool has_space = library.string().find(' ') != std::string::npos;
  if (has_space) environment.append("LD_LIBRARY_PATH", library.parent_path());
  // Last, where the preloaded library looks for it.
  if (const char* given = std::getenv("LD_LIBRARY_PATH"); settings.lends_roctx) {
    const bool is_empty = given != nullptr && *given == '\0';
    environment.append("LD_LIBRARY_PATH", is_empty ? roctx_libraries() / "" : roctx_libraries());
  }
  if (command.empty() || !is_32_bit(command[0]))
    environment.append("LD_PRELOAD", has_space ? library.filename() : library);
  environment.unset(kInvitationVariable);
  if (!invitation.empty()) environment.set(kInvitationVariable, invitation);

  for (const Injection& injection : kInjections) {
    // ITT is also a way to resume.
    const bool is_wanted =
        injection.is_recorded(settings) || (settings.paused && injection.domain == Domain::kItt);
    if (is_wanted && rival_in(injection) == nullptr) {
      environment.set(injection.variable, installed(injection.library()).string());
    }
  }
  if (records_amd(settings)) {
    const std::string entrance = installed(amd_entrance_library()).string();
    environment.set(kHsaToolsVariable,
                    hsa_tools_with(entrance, environment.get(kHsaToolsVariable)));
  }
  if (settings.records(Domain::kOpenCl) || (settings.domains & kDeviceDomains) != 0) {
    // Last, since ocl-icd cuts the list at its first colon, for the program's children too.
    environment.append("OPENCL_LAYERS", library);
  }

  // GCC's AddressSanitizer stops a program in which any other library comes first.
  environment.prepend("ASAN_OPTIONS", "verify_asan_link_order=0");
  return std::move(environment.entries);
}

}  // namespace furrow::launch
