#include "record/launch/environment.h"

#include <unistd.h>

#include <algorithm>

#include "base/error.h"
#include "base/file.h"
#include "common/discovery/program_file.h"
#include "common/model/amd_runtimes.h"
#include "common/model/invitation.h"
#include "common/model/startup_item.h"
#include "record/launch/installation.h"
#include "record/launch/program.h"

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
  void append(std::string_view name, const std::string& item) {
    const std::string list = get(name);
    if ((':' + list + ':').find(':' + item + ':') != std::string::npos) return;
    set(name, list.empty() ? item : list + ':' + item);
  }

  void add_item(const StartupItem& item) {
    const char* given = std::getenv(std::string(item.variable()).c_str());
    std::string text(item.text);
    if (item.is_in_private_folder) text = preload_library().replace_filename(text);
    if (given != nullptr && *given == '\0') text += item.if_was_empty;
    append(item.variable(), text);
  }

  void unset(std::string_view name) { std::erase(entries, std::string(entry(name))); }

  std::vector<std::string> entries;

 private:
  std::string& entry(std::string_view name) {
    const std::string prefix = fmt::format("{}=", name);
    const auto found = std::ranges::find_if(
        entries, [&](const std::string& entry) { return entry.starts_with(prefix); });
    return found != entries.end() ? *found : entries.emplace_back(prefix);
  }
};

bool is_needed(Domain domain, const ring::Settings& settings) {
  return (settings.domains & served_by(domain)) != 0;
}

// How a runtime that loads a tracer by itself is to find Furrow.
struct Injection {
  Domain domain;
  const char* variable;
  std::filesystem::path library;
  const char* rival;  // null unless the user has named another tracer, which then stays
};

std::vector<Injection> injections() {
  std::vector<Injection> all;
  for (size_t index = 0; index < kDomains.size(); ++index) {
    const DomainSpec& spec = kDomains[index];
    if (spec.variable == nullptr) continue;
    std::filesystem::path library = preload_library();
    if (spec.library != nullptr) library.replace_filename(spec.library);
    const char* value = std::getenv(spec.variable);
    const bool is_rival = value != nullptr && *value != '\0' &&
                          std::filesystem::path(value).filename() != library.filename();
    all.push_back({static_cast<Domain>(index), spec.variable, library, is_rival ? value : nullptr});
  }
  return all;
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
      library.filename() == kTrampolineLibrary ||
      std::filesystem::equivalent(library.parent_path(), rocm_path() / "lib", ignored);
  return is_own ? nullptr : value;
}

bool is_better_without_library(const std::string& program) try {
  ProgramPath interpreter;
  return obstacle_in_file(find_program(program).c_str(), interpreter).is_better_without_library;
} catch (const CannotRun&) {
  return false;  // a rank's first word need not name its program
}

}  // namespace

std::vector<std::string> obstacles_in_environment(const ring::Settings& settings) {
  std::vector<std::string> obstacles;
  for (const Injection& injection : injections()) {
    if (injection.rival == nullptr || !is_needed(injection.domain, settings)) continue;
    obstacles.push_back(
        fmt::format("{} is not recorded, because {} gives it to {}; unset that to record it",
                    name_of(injection.domain), injection.variable, injection.rival));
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
  // Last, where the preloaded library looks for them.
  if (settings.offers_roctx) environment.add_item(kRoctxItem);
  environment.add_item(kAsanItem);
  if (command.empty() || !is_better_without_library(command[0]))
    environment.append("LD_PRELOAD", has_space ? library.filename() : library);
  environment.unset(kInvitationVariable);
  if (!invitation.empty()) environment.set(kInvitationVariable, invitation);

  for (const Injection& injection : injections()) {
    // ITT is also a way to resume.
    const bool is_wanted = is_needed(injection.domain, settings) ||
                           (settings.paused && injection.domain == Domain::kItt);
    if (is_wanted && injection.rival == nullptr) {
      environment.set(injection.variable, installed(injection.library).string());
    }
  }
  if (records_amd(settings)) {
    const std::string trampoline = installed(amd_trampoline_library()).string();
    environment.set(kHsaToolsVariable,
                    hsa_tools_with(trampoline, environment.get(kHsaToolsVariable)));
  }
  if (is_needed(Domain::kOpenCl, settings)) {
    // Last, since ocl-icd cuts the list at its first colon, for the program's children too.
    environment.append("OPENCL_LAYERS", library);
  }
  return std::move(environment.entries);
}

}  // namespace furrow::launch
