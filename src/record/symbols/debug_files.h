// Debug information that was split off a module. Only this machine's disks are searched.
#pragma once

#include <memory>

#include "record/symbols/elf_file.h"

namespace furrow::symbols {

// Each gives null if there is none, or only one from another build.

// By the module's build id or its .gnu_debuglink, in the folders where GDB looks.
std::unique_ptr<ElfFile> debug_file_of(const ElfFile& module);

// What dwz has moved out of several debug files, by their .gnu_debugaltlink.
std::unique_ptr<ElfFile> shared_debug_file_of(const ElfFile& debug_file);

// MiniDebugInfo: the symbols that Fedora and its kin keep, compressed, in a stripped file.
std::unique_ptr<ElfFile> embedded_symbols_of(const ElfFile& module);

}  // namespace furrow::symbols
