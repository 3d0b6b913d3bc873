#pragma once

#include <dlfcn.h>
#include <fcntl.h>
#include <ucontext.h>
#include <unistd.h>

#include <functional>
#include <map>
#include <string>
#include <vector>

#include "record/symbols/module_symbols.h"
#include "record/unwind/unwinder.h"

namespace furrow::unwind {

using Names = std::vector<std::string>;

inline std::string planted_file(const std::string& name) {
  return FURROW_PLANTED_DIR "/planted_" + name;
}

// The functions of a stack that are planted.cpp's, innermost first.
inline Names planted_names(const Stack& stack) {
  std::map<const Module*, symbols::ModuleSymbols> symbols;
  Names names;
  for (const Frame& frame : stack.frames) {
    if (frame.module == nullptr || frame.module->path().find("/planted_") == std::string::npos)
      continue;
    auto& of_module =
        symbols.try_emplace(frame.module, frame.module->path(), frame.module->file()).first->second;
    names.push_back(of_module.code_at(frame.address, frame.function).places.front().function);
  }
  return names;
}

// It works under QEMU too, which has no process_vm_readv.
class OwnMemory final : public Memory {
 public:
  size_t read(uint64_t address, std::span<char> buffer) const override {
    ++reads;
    return file_.read_at(address, buffer);
  }

  mutable int reads = 0;

 private:
  File file_ = File::open("/proc/self/mem", O_RDONLY);
};

// planted.cpp, loaded into this process.
class PlantedLibrary {
 public:
  explicit PlantedLibrary(const std::string& path) : handle_(dlopen(path.c_str(), RTLD_NOW)) {}
  PlantedLibrary(const PlantedLibrary&) = delete;
  PlantedLibrary& operator=(const PlantedLibrary&) = delete;
  ~PlantedLibrary() { dlclose(handle_); }

  [[nodiscard]] uint64_t address_of(const std::string& name) const {
    return reinterpret_cast<uint64_t>(dlsym(handle_, name.c_str()));
  }

  // `visit` is called at the top of the chain.
  void run(const std::string& chain, std::function<void(const Registers&)> visit) const {
    static std::function<void(const Registers&)> current;
    current = std::move(visit);
    using Visit = void (*)(const ucontext_t*);
    reinterpret_cast<void (*)(Visit)>(address_of("set_visit"))(
        [](const ucontext_t* context) { current(registers_in(context->uc_mcontext)); });
    reinterpret_cast<void (*)()>(address_of(chain))();
  }

 private:
  static Registers registers_in(const mcontext_t& saved) {
#if defined(__x86_64__)
    const auto at = [&](int index) { return static_cast<uint64_t>(saved.gregs[index]); };
    Registers registers{.pc = at(REG_RIP), .sp = at(REG_RSP)};
    registers.set(3, at(REG_RBX));
    registers.set(kFramePointer, at(REG_RBP));
    for (Register number = 12; number < 16; ++number)
      registers.set(number, at(REG_R12 + number - 12));
#else
    Registers registers{.pc = saved.regs[30], .sp = saved.sp};
    for (Register number = 19; number <= kFramePointer; ++number)
      registers.set(number, saved.regs[number]);
#endif
    return registers;
  }

  void* handle_;
};

struct OwnProcess {
  OwnProcess() { space.read_maps(); }

  [[nodiscard]] std::string copy_at(const Registers& registers, size_t count) const {
    std::string bytes(count, '\0');
    bytes.resize(memory.read(registers.sp, bytes));
    return bytes;
  }
  Stack unwind(const Snapshot& snapshot) { return unwinder.unwind(snapshot, space); }

  Modules modules;
  OwnMemory memory;
  AddressSpace space{getpid(), modules, memory};
  Unwinder unwinder;
};

}  // namespace furrow::unwind
