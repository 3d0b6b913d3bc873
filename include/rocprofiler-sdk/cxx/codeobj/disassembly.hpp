// A code object's bytes, functions and instructions. Link amd_comgr. Part of Furrow; MIT licence.
#pragma once

#if __has_include(<amd_comgr/amd_comgr.h>)
#include <amd_comgr/amd_comgr.h>
#elif __has_include(<amd_comgr.h>)
#include <amd_comgr.h>
#else
#error "This header needs amd_comgr's: install ROCm's comgr, or Debian's libamd-comgr-dev"
#endif

#include <algorithm>
#include <cstdint>
#include <cstring>
#include <map>
#include <optional>
#include <stdexcept>
#include <string>
#include <utility>
#include <vector>

// Tools written for AMD's header count on it for these.
#include <fstream>
#include <iostream>
#include <limits>
#include <memory>
#include <unordered_map>

#include "../utility.hpp"
#include "details/elf.hpp"
#include "details/uri.hpp"

namespace rocprofiler::sdk::codeobj::disassembly {

class CodeObjectBinary {
 public:
  CodeObjectBinary(std::string uri) : m_uri(std::move(uri)), buffer(details::Uri(m_uri).read()) {}

  std::string m_uri;
  std::vector<char> buffer;
};

struct SymbolInfo {
  std::string name{};
  uint64_t faddr = 0;  // in the file
  uint64_t vaddr = 0;  // from the load address
  uint64_t mem_size = 0;
};

class DisassemblyInstance {
 public:
  // Delegates so that, if it throws, the destructor releases what was made.
  DisassemblyInstance(const char* codeobj_data, uint64_t codeobj_size) : DisassemblyInstance() {
    if (!codeobj_data && codeobj_size) throw std::invalid_argument("the code object is null");
    layout_ = details::ElfLayout({codeobj_data, codeobj_size});
    buffer.assign(codeobj_data, codeobj_data + codeobj_size);
    check(amd_comgr_create_data(AMD_COMGR_DATA_KIND_EXECUTABLE, &data), "start");
    give_to_comgr();

    const std::string isa = isa_name();
    const auto ignore_annotation = [](uint64_t, void*) {};
    check(amd_comgr_create_disassembly_info(isa.c_str(), memory_callback, inst_callback,
                                            ignore_annotation, &info),
          "disassemble for " + isa);
  }
  DisassemblyInstance(const DisassemblyInstance&) = delete;
  DisassemblyInstance& operator=(const DisassemblyInstance&) = delete;
  ~DisassemblyInstance() {
    if (info.handle) amd_comgr_destroy_disassembly_info(info);
    if (data.handle) amd_comgr_release_data(data);
  }

  // The text and size of the instruction at an offset in the file.
  std::pair<std::string, size_t> ReadInstruction(uint64_t faddr) {
    if (faddr >= buffer.size()) {
      throw std::out_of_range("offset " + utility::as_hex(faddr) + " is past the code object");
    }
    uint64_t size = 0;
    if (amd_comgr_disassemble_instruction(info, buffer_address() + faddr, this, &size) !=
        AMD_COMGR_STATUS_SUCCESS) {
      throw std::runtime_error("no valid instruction at offset " + utility::as_hex(faddr) +
                               " of the code object");
    }
    return {std::exchange(last_instruction, {}), size};
  }

  // The exported functions, by vaddr.
  std::map<uint64_t, SymbolInfo>& GetKernelMap() {
    symbol_map.clear();
    check(amd_comgr_iterate_symbols(data, symbol_callback, this), "read the symbols");
    return symbol_map;
  }

  std::optional<uint64_t> va2fo(uint64_t va) const { return layout_.file_offset(va); }

  // In comgr's three callbacks, `user_data` is the instance.
  static amd_comgr_status_t symbol_callback(amd_comgr_symbol_t symbol, void* user_data) {
    try {
      static_cast<DisassemblyInstance*>(user_data)->add_if_function(symbol);
      return AMD_COMGR_STATUS_SUCCESS;
    } catch (const std::exception&) {  // comgr is built without exceptions
      return AMD_COMGR_STATUS_ERROR;
    }
  }

  static uint64_t memory_callback(uint64_t from, char* to, uint64_t size, void* user_data) {
    const auto& self = *static_cast<DisassemblyInstance*>(user_data);
    const uint64_t offset = from - self.buffer_address();
    if (offset >= self.buffer.size()) return 0;
    const uint64_t count = std::min<uint64_t>(size, self.buffer.size() - offset);
    std::memcpy(to, &self.buffer[offset], count);
    return count;
  }

  static void inst_callback(const char* instruction, void* user_data) {
    auto& text = static_cast<DisassemblyInstance*>(user_data)->last_instruction;
    text = instruction ? instruction + std::strspn(instruction, " \t") : "";
  }

  std::vector<char> buffer;
  std::string last_instruction;
  amd_comgr_disassembly_info_t info = {};
  amd_comgr_data_t data = {};
  std::map<uint64_t, SymbolInfo> symbol_map;

 private:
  DisassemblyInstance() = default;

  static void check(amd_comgr_status_t status, const std::string& action) {
    if (status == AMD_COMGR_STATUS_SUCCESS) return;
    const char* reason = "unknown status";
    amd_comgr_status_string(status, &reason);
    throw std::runtime_error("amd_comgr cannot " + action + " (" + reason + ")");
  }

  template <typename Value>
  static Value attribute(amd_comgr_symbol_t symbol, amd_comgr_symbol_info_t which) {
    Value value = {};
    check(amd_comgr_symbol_get_info(symbol, which, &value), "describe a symbol");
    return value;
  }

  uint64_t buffer_address() const { return reinterpret_cast<uintptr_t>(buffer.data()); }

  // An older comgr refuses code objects of versions 5 and 6, though they name their GPU and their
  // symbols as version 4 does. Its copy is then labelled as version 4.
  void give_to_comgr() {
    constexpr char abi_of_v4 = 2, abi_of_v6 = 4;
    const auto copy = [&](const std::vector<char>& bytes) {
      check(amd_comgr_set_data(data, bytes.size(), bytes.data()), "copy the code object");
    };
    copy(buffer);
    size_t size = 0;
    if (buffer[EI_ABIVERSION] <= abi_of_v4 || buffer[EI_ABIVERSION] > abi_of_v6 ||
        amd_comgr_get_data_isa_name(data, &size, nullptr) == AMD_COMGR_STATUS_SUCCESS) {
      return;
    }
    auto relabelled = buffer;
    relabelled[EI_ABIVERSION] = abi_of_v4;
    copy(relabelled);
  }

  std::string isa_name() const {
    const char* action = "name the code object's GPU; the object is damaged, or newer than comgr";
    size_t size = 0;
    check(amd_comgr_get_data_isa_name(data, &size, nullptr), action);
    std::vector<char> name(size + 1);
    check(amd_comgr_get_data_isa_name(data, &size, name.data()), action);
    return name.data();
  }

  void add_if_function(amd_comgr_symbol_t symbol) {
    const auto type = attribute<amd_comgr_symbol_type_t>(symbol, AMD_COMGR_SYMBOL_INFO_TYPE);
    if (type != AMD_COMGR_SYMBOL_TYPE_FUNC) return;
    const auto vaddr = attribute<uint64_t>(symbol, AMD_COMGR_SYMBOL_INFO_VALUE);
    const auto faddr = va2fo(vaddr);
    if (!faddr) return;
    std::vector<char> name(attribute<uint64_t>(symbol, AMD_COMGR_SYMBOL_INFO_NAME_LENGTH) + 1);
    check(amd_comgr_symbol_get_info(symbol, AMD_COMGR_SYMBOL_INFO_NAME, name.data()),
          "name a symbol");
    symbol_map[vaddr] = {name.data(), *faddr, vaddr,
                         attribute<uint64_t>(symbol, AMD_COMGR_SYMBOL_INFO_SIZE)};
  }

  details::ElfLayout layout_;
};

}  // namespace rocprofiler::sdk::codeobj::disassembly
