#include <fcntl.h>
#include <gelf.h>
#include <sys/auxv.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <memory>
#include <sstream>

#include "base/file.h"
#include "common/discovery/module.h"
#include "record/launch/installation.h"
#include "record/launch/program.h"

namespace furrow::launch {
namespace {

bool is_roctx(const std::string& library) {
  std::error_code ignored;
  return library.find('/') == std::string::npos &&
         std::filesystem::is_regular_file(roctx_libraries() / library, ignored);
}

// Empty unless it is a dynamically linked program.
std::vector<std::string> libraries_linked_to(const std::filesystem::path& program) {
  const File file = File::open(program, O_RDONLY | O_NONBLOCK);
  elf_version(EV_CURRENT);
  const std::unique_ptr<Elf, decltype(&elf_end)> elf(elf_begin(file.fd(), ELF_C_READ, nullptr),
                                                     elf_end);
  std::vector<std::string> libraries;
  for (Elf_Scn* section = nullptr; (section = elf_nextscn(elf.get(), section)) != nullptr;) {
    GElf_Shdr header;
    if (gelf_getshdr(section, &header) == nullptr || header.sh_type != SHT_DYNAMIC) continue;
    Elf_Data* const entries = elf_getdata(section, nullptr);
    GElf_Dyn entry;
    for (int at = 0; gelf_getdyn(entries, at, &entry) != nullptr; ++at) {
      if (entry.d_tag != DT_NEEDED) continue;
      if (const char* name = elf_strptr(elf.get(), header.sh_link, entry.d_un.d_val))
        libraries.emplace_back(name);
    }
  }
  return libraries;
}

// What `ldd` would print. None of the program's code runs.
std::string loaders_listing(const std::filesystem::path& program) {
  const Module loader = module_at(reinterpret_cast<void*>(getauxval(AT_BASE)));
  std::array<int, 2> ends{};
  if (!loader || pipe2(ends.data(), O_CLOEXEC) != 0) {
    return "";
  }
  const File output(ends[0]);
  File input(ends[1]);
  const pid_t pid = fork();
  if (pid == 0) {
    dup2(input.fd(), STDOUT_FILENO);
    dup2(input.fd(), STDERR_FILENO);
    if (setenv("LD_TRACE_LOADED_OBJECTS", "1", 1) == 0)
      execl(loader.path().data(), loader.path().data(), program.c_str(), nullptr);
    _exit(127);
  }
  input = File();
  std::string listing;
  std::array<char, 4096> piece{};
  for (ssize_t got = 0; (got = read(output.fd(), piece.data(), piece.size())) > 0;)
    listing.append(piece.data(), static_cast<size_t>(got));
  if (pid > 0) waitpid(pid, nullptr, 0);
  return listing;
}

bool loader_misses_roctx(const std::filesystem::path& program) {
  std::error_code ignored;  // $ORIGIN is the folder of the file, and not of a link to it
  std::istringstream lines(loaders_listing(std::filesystem::canonical(program, ignored)));
  for (std::string line; std::getline(lines, line);) {
    std::string library;
    std::istringstream(line) >> library;
    if (line.ends_with("=> not found") && is_roctx(library)) return true;
  }
  return false;
}

}  // namespace

bool finds_own_roctx(const std::vector<std::string>& command) {
  // Any word may be a program, as after `mpirun` or `env`, or one of many files to work on.
  constexpr size_t kMostWords = 200;
  for (size_t at = 0; at < std::min(command.size(), kMostWords); ++at) {
    std::filesystem::path program;
    try {
      program = find_program(command[at]);
    } catch (const CannotRun&) {
      continue;
    }
    if (std::ranges::any_of(libraries_linked_to(program), is_roctx))
      return !loader_misses_roctx(program);
  }
  return false;
}

}  // namespace furrow::launch
