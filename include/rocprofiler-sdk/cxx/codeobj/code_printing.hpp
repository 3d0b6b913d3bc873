// From an address on a GPU to its instruction and source line. Link amd_comgr and libdw.
// Part of Furrow; MIT licence.
#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <stdexcept>
#include <string>
#include <unordered_map>
#include <utility>
#include <vector>

#include "../utility.hpp"
#include "details/lines.hpp"
#include "disassembly.hpp"
#include "segment.hpp"

namespace rocprofiler::sdk::codeobj::disassembly {

using marker_id_t = segment::marker_id_t;

struct Instruction {
  Instruction() = default;
  Instruction(std::string&& text, size_t bytes) : inst(std::move(text)), size(bytes) {}

  std::string inst;
  std::string comment;  // its source lines
  uint64_t faddr = 0;
  uint64_t vaddr = 0;
  size_t size = 0;
  uint64_t ld_addr = 0;        // set by LoadedCodeobjDecoder
  marker_id_t codeobj_id = 0;  // set by CodeobjMap
};

// One code object, wherever it may be loaded.
class CodeobjDecoderComponent {
 public:
  CodeobjDecoderComponent(const char* codeobj_data, uint64_t codeobj_size)
      : disassembly(std::make_unique<DisassemblyInstance>(codeobj_data, codeobj_size)),
        m_line_number_map(details::read_source_lines({codeobj_data, codeobj_size})) {
    m_symbol_map = disassembly->GetKernelMap();
  }

  std::optional<uint64_t> va2fo(uint64_t vaddr) const {
    return disassembly ? disassembly->va2fo(vaddr) : std::nullopt;
  }

  std::unique_ptr<Instruction> disassemble_instruction(uint64_t faddr, uint64_t vaddr) {
    if (!disassembly) throw std::logic_error("the decoder's disassembler was taken away");
    auto [text, size] = disassembly->ReadInstruction(faddr);
    auto instruction = std::make_unique<Instruction>(std::move(text), size);
    instruction->faddr = faddr;
    instruction->vaddr = vaddr;
    const auto line = m_line_number_map.find({vaddr, 0, 0});
    if (line != m_line_number_map.end()) instruction->comment = line->second;
    return instruction;
  }

  std::map<uint64_t, SymbolInfo> m_symbol_map;
  std::vector<std::shared_ptr<Instruction>> instructions;  // for the tool's own use
  std::unique_ptr<DisassemblyInstance> disassembly;
  std::map<segment::address_range_t, std::string> m_line_number_map;
};

// One code object at one address.
class LoadedCodeobjDecoder {
 public:
  LoadedCodeobjDecoder(const char* filepath, uint64_t address, uint64_t memsize)
      : load_addr(address), size_(checked_size(address, memsize)), decoder_(decode(filepath)) {}

  LoadedCodeobjDecoder(const void* data, uint64_t size, uint64_t address, size_t memsize)
      : load_addr(address),
        size_(checked_size(address, memsize)),
        decoder_(std::make_unique<CodeobjDecoderComponent>(static_cast<const char*>(data), size)) {}

  // Null for an address in none of the object's segments.
  std::unique_ptr<Instruction> get(uint64_t ld_addr) {
    if (!decoder_ || ld_addr < load_addr) return nullptr;
    const uint64_t vaddr = ld_addr - load_addr;
    const auto faddr = decoder_->va2fo(vaddr);
    if (!faddr) return nullptr;
    auto instruction = decoder_->disassemble_instruction(*faddr, vaddr);
    instruction->ld_addr = ld_addr;
    return instruction;
  }

  uint64_t begin() const { return load_addr; }
  uint64_t end() const { return load_addr + size_; }
  uint64_t size() const { return size_; }
  bool inrange(uint64_t addr) const { return begin() <= addr && addr < end(); }

  // Null unless a function begins exactly there.
  const char* getSymbolName(uint64_t addr) const {
    if (!decoder_ || addr < load_addr) return nullptr;
    const auto& symbols = decoder_->m_symbol_map;
    const auto found = symbols.find(addr - load_addr);
    return found == symbols.end() ? nullptr : found->second.name.c_str();
  }

  std::map<uint64_t, SymbolInfo>& getSymbolMap() const {
    if (!decoder_) throw std::logic_error("the decoder was moved from");
    return decoder_->m_symbol_map;
  }

  const uint64_t load_addr;

 private:
  static uint64_t checked_size(uint64_t address, uint64_t size) {
    if (size <= UINT64_MAX - address) return size;
    throw std::invalid_argument("a code object of " + std::to_string(size) + " bytes at " +
                                utility::as_hex(address) + " would end past the last address");
  }

  static std::unique_ptr<CodeobjDecoderComponent> decode(const char* uri) {
    if (!uri) throw std::runtime_error("the code object's URI is null");
    const CodeObjectBinary binary(uri);
    try {
      return std::make_unique<CodeobjDecoderComponent>(binary.buffer.data(), binary.buffer.size());
    } catch (const std::runtime_error& error) {
      throw std::runtime_error(binary.m_uri + ": " + error.what());
    }
  }

  uint64_t size_;
  std::unique_ptr<CodeobjDecoderComponent> decoder_;
};

// Code objects by id. Adding an id again replaces it, unless that throws.
class CodeobjMap {
 public:
  CodeobjMap() = default;
  virtual ~CodeobjMap() = default;

  virtual void addDecoder(const char* filepath, marker_id_t id, uint64_t load_addr,
                          uint64_t memsize) {
    decoders.insert_or_assign(id,
                              std::make_shared<LoadedCodeobjDecoder>(filepath, load_addr, memsize));
  }

  virtual void addDecoder(const void* data, size_t memory_size, marker_id_t id, uint64_t load_addr,
                          uint64_t memsize) {
    decoders.insert_or_assign(
        id, std::make_shared<LoadedCodeobjDecoder>(data, memory_size, load_addr, memsize));
  }

  virtual bool removeDecoderbyId(marker_id_t id) { return decoders.erase(id) > 0; }

  // Null for an unknown id, or an offset in none of the object's segments.
  std::unique_ptr<Instruction> get(marker_id_t id, uint64_t offset) {
    auto* decoder = decoder_with_id(id);
    auto instruction = decoder ? decoder->get(decoder->begin() + offset) : nullptr;
    if (instruction) instruction->codeobj_id = id;
    return instruction;
  }

  const char* getSymbolName(marker_id_t id, uint64_t offset) {
    const auto* decoder = decoder_with_id(id);
    if (!decoder || offset >= decoder->size()) return nullptr;
    return decoder->getSymbolName(decoder->begin() + offset);
  }

 protected:
  LoadedCodeobjDecoder* decoder_with_id(marker_id_t id) const {
    const auto found = decoders.find(id);
    return found == decoders.end() ? nullptr : found->second.get();
  }

  std::unordered_map<marker_id_t, std::shared_ptr<LoadedCodeobjDecoder>> decoders;
};

// Code objects by id and by address. Many tools never remove one, while the runtime reuses its
// addresses: so a load displaces those that it overlaps, which are then known by their ids alone.
class CodeobjAddressTranslate : public CodeobjMap {
 public:
  CodeobjAddressTranslate() = default;
  ~CodeobjAddressTranslate() override = default;

  void addDecoder(const char* filepath, marker_id_t id, uint64_t load_addr,
                  uint64_t memsize) override {
    const auto before = range_of(id);
    CodeobjMap::addDecoder(filepath, id, load_addr, memsize);
    replace_range(before, {load_addr, memsize, id});
  }

  void addDecoder(const void* data, size_t memory_size, marker_id_t id, uint64_t load_addr,
                  uint64_t memsize) override {
    const auto before = range_of(id);
    CodeobjMap::addDecoder(data, memory_size, id, load_addr, memsize);
    replace_range(before, {load_addr, memsize, id});
  }

  bool removeDecoderbyId(marker_id_t id) override {
    if (const auto range = range_of(id)) table_.remove(*range);
    return CodeobjMap::removeDecoderbyId(id);
  }

  // Removes nothing unless that object was loaded at that address.
  virtual bool removeDecoder(marker_id_t id, uint64_t load_addr) {
    const auto* decoder = decoder_with_id(id);
    if (!decoder || (load_addr != decoder->begin() && !decoder->inrange(load_addr))) return false;
    return CodeobjAddressTranslate::removeDecoderbyId(id);
  }

  // Throws std::out_of_range where nothing is loaded.
  std::unique_ptr<Instruction> get(uint64_t vaddr) {
    const auto range = table_.find_codeobj_in_range(vaddr);
    return CodeobjMap::get(range.id, vaddr - range.addr);
  }

  // With id 0, as in a PC sample from no known object, the offset is an address.
  std::unique_ptr<Instruction> get(marker_id_t id, uint64_t offset) {
    return id == 0 ? get(offset) : CodeobjMap::get(id, offset);
  }

  const char* getSymbolName(uint64_t vaddr) {
    const auto range = table_.find({vaddr, 0, 0});
    if (range == table_.end()) return nullptr;
    return CodeobjMap::getSymbolName(range->id, vaddr - range->addr);
  }

  // By loaded address.
  std::map<uint64_t, SymbolInfo> getSymbolMap() const {
    std::map<uint64_t, SymbolInfo> all;
    for (const auto& [id, decoder] : decoders) {
      const bool displaced = decoder->size() > 0 && !range_of(id);
      if (displaced) continue;
      for (const auto& [vaddr, symbol] : decoder->getSymbolMap()) {
        all.emplace(decoder->begin() + vaddr, symbol);
      }
    }
    return all;
  }

  // By offset from the load address.
  std::map<uint64_t, SymbolInfo> getSymbolMap(marker_id_t id) const {
    if (const auto* decoder = decoder_with_id(id)) return decoder->getSymbolMap();
    return {};
  }

 private:
  // Empty if the object is unknown or displaced.
  std::optional<segment::address_range_t> range_of(marker_id_t id) const {
    const auto* decoder = decoder_with_id(id);
    const auto range = decoder ? table_.find({decoder->begin(), 0, 0}) : table_.end();
    if (range == table_.end() || range->id != id) return std::nullopt;
    return *range;
  }

  void replace_range(const std::optional<segment::address_range_t>& before,
                     const segment::address_range_t& after) {
    if (before) table_.remove(*before);
    if (after.size == 0) return;
    table_.remove(after);
    table_.insert(after);
  }

  segment::CodeobjTableTranslator table_;
};

}  // namespace rocprofiler::sdk::codeobj::disassembly
