#include "record/symbols/debug_info.h"

#include <dwarf.h>

#include "record/symbols/debug_files.h"

namespace furrow::symbols {
namespace {

// libdw inflates all that it knows, when it opens a file.
uint64_t inflated_bytes_of(const ElfFile& file) {
  constexpr uint64_t kUsualRatio = 4;  // for the older form, which libelf cannot be asked about
  uint64_t bytes = 0;
  for (const ElfFile::Section& section : file.sections()) {
    if (GElf_Chdr header; gelf_getchdr(section.handle, &header) != nullptr) {
      bytes += std::min<uint64_t>(header.ch_size, UINT32_MAX);
    } else if (section.name.starts_with(".zdebug")) {
      bytes += section.header.sh_size * kUsualRatio;
    }
  }
  return bytes;
}

uint32_t number_in(Dwarf_Die& die, unsigned name) {
  Dwarf_Attribute attribute;
  Dwarf_Word number = 0;
  dwarf_formudata(dwarf_attr(&die, name, &attribute), &number);
  return static_cast<uint32_t>(number);
}

void set_source(SourceFrame& frame, const char* path, uint32_t line) {
  if (path == nullptr) return;
  frame.path = path;
  frame.line = line;
}

}  // namespace

std::unique_ptr<DebugInfo> DebugInfo::in(const ElfFile& file, uint64_t most_inflated_bytes) {
  auto info = std::make_unique<DebugInfo>();
  info->file_ = &file;
  uint64_t inflated_bytes = inflated_bytes_of(file);
  if (file.section(".gnu_debugaltlink") != nullptr) {
    // Left to itself, libdw would take a file from any build.
    info->shared_file_ = shared_debug_file_of(file);
    if (!info->shared_file_) return nullptr;
    inflated_bytes += inflated_bytes_of(*info->shared_file_);
  }
  if (inflated_bytes > most_inflated_bytes || !info->start_afresh()) return nullptr;
  info->find_units();
  return info;
}

// The only way to make libdw free what it has decoded.
bool DebugInfo::start_afresh() {
  units_.clear();
  names_ = {};
  line_rows_ = 0;
  dwarf_.reset();
  if (shared_file_) {
    shared_dwarf_.reset(dwarf_begin_elf(shared_file_->elf(), DWARF_C_READ, nullptr));
    if (!shared_dwarf_) return false;
  }
  dwarf_.reset(dwarf_begin_elf(file_->elf(), DWARF_C_READ, nullptr));
  if (!dwarf_) return false;
  if (shared_dwarf_) dwarf_setalt(dwarf_.get(), shared_dwarf_.get());

  // libdw reads the header of every unit before the one that it is asked for, and the kernel maps
  // the pages around each. Done in steps, that never adds up.
  constexpr size_t kUnitsPerStep = 64;
  unit_offsets_.clear();
  Dwarf_Die die;
  uint8_t type = 0;
  for (Dwarf_CU* unit = nullptr;
       dwarf_get_units(dwarf_.get(), unit, &unit, nullptr, &type, &die, nullptr) == 0;) {
    if (type != DW_UT_compile && type != DW_UT_skeleton) continue;
    unit_offsets_.push_back(dwarf_dieoffset(&die));
    if (unit_offsets_.size() % kUnitsPerStep == 0) release_pages();
  }
  return true;
}

void DebugInfo::find_units() {
  std::vector<bool> is_listed(unit_offsets_.size());
  Dwarf_Aranges* list = nullptr;
  size_t count = 0;
  if (dwarf_getaranges(dwarf_.get(), &list, &count) != 0) count = 0;
  for (size_t index = 0; index < count; ++index) {
    Dwarf_Addr begin = 0;
    Dwarf_Word bytes = 0;
    Dwarf_Off offset = 0;
    dwarf_getarangeinfo(dwarf_onearange(list, index), &begin, &bytes, &offset);
    const auto unit = std::ranges::lower_bound(unit_offsets_, offset);
    if (unit == unit_offsets_.end() || *unit != offset) continue;
    const auto number = static_cast<size_t>(unit - unit_offsets_.begin());
    is_listed[number] = true;
    if (!is_discarded(begin)) unit_ranges_.add(begin, bytes, number);
  }
  // Clang lists none of its units there.
  for (size_t number = 0; number < unit_offsets_.size(); ++number) {
    Dwarf_Die die;
    if (is_listed[number] || dwarf_offdie(dwarf_.get(), unit_offsets_[number], &die) == nullptr) {
      continue;
    }
    add_ranges(die, number, unit_ranges_);
    if (number % 64 == 63) release_pages();
  }
  unit_ranges_.sort();
}

DebugInfo::Unit* DebugInfo::unit_at(uint64_t address) {
  constexpr size_t kMostLineRows = 400'000;  // about 20 MiB
  const RangeMap::Range* range = unit_ranges_.holding(address);
  if (range == nullptr) return nullptr;
  if (const auto known = units_.find(range->number); known != units_.end()) return &known->second;
  if (line_rows_ > kMostLineRows && !start_afresh()) return nullptr;

  Dwarf_Die die;
  if (range->number >= unit_offsets_.size() ||
      dwarf_offdie(dwarf_.get(), unit_offsets_[range->number], &die) == nullptr) {
    return nullptr;
  }
  Dwarf_Lines* lines = nullptr;
  if (size_t rows = 0; dwarf_getsrclines(&die, &lines, &rows) == 0) line_rows_ += rows;
  // With -gsplit-dwarf, the functions are described in a .dwo file.
  Dwarf_Die split{};
  dwarf_cu_info(die.cu, nullptr, nullptr, nullptr, &split, nullptr, nullptr, nullptr);
  return &units_.emplace(range->number, Unit{die, Scope(split.addr != nullptr ? split : die)})
              .first->second;
}

std::vector<SourceFrame> DebugInfo::frames_at(uint64_t address) {
  Unit* unit = unit_at(address);
  if (unit == nullptr) return {};
  Dwarf_Files* files = nullptr;
  dwarf_getsrcfiles(&unit->die, &files, nullptr);

  std::vector<SourceFrame> frames;
  for (Scope* scope : unit->scope.functions_at(address)) {
    if (!frames.empty()) {
      const uint32_t file = number_in(scope->die(), DW_AT_call_file);
      set_source(frames.back(), dwarf_filesrc(files, file, nullptr, nullptr),
                 number_in(scope->die(), DW_AT_call_line));
    }
    frames.push_back({names_.of(scope->die()), {}});
  }
  if (frames.empty()) frames.emplace_back();  // assembly has lines, but no functions

  Dwarf_Line* row = dwarf_getsrc_die(&unit->die, address);
  if (int line = 0; dwarf_lineno(row, &line) == 0) {
    set_source(frames.back(), dwarf_linesrc(row, nullptr, nullptr), static_cast<uint32_t>(line));
  }
  return frames;
}

bool DebugInfo::is_unchanged() const {
  return file_->is_unchanged() && (!shared_file_ || shared_file_->is_unchanged());
}

void DebugInfo::release_pages() const {
  file_->release_pages();
  if (shared_file_) shared_file_->release_pages();
}

}  // namespace furrow::symbols
