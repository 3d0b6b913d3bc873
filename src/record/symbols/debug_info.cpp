#include "record/symbols/debug_info.h"

#include <dwarf.h>

#include "record/symbols/debug_files.h"

namespace furrow::symbols {
namespace {

// libdw reads the header of every unit before the one that it is asked for, and the kernel maps the
// pages around each. If they are released after so many, that never adds up.
constexpr size_t kUnitsPerRelease = 64;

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
  scopes_.clear();
  names_ = {};
  decoded_bytes_ = 0;
  dwarf_.reset();
  if (shared_file_) {
    shared_dwarf_.reset(dwarf_begin_elf(shared_file_->elf(), DWARF_C_READ, nullptr));
    if (!shared_dwarf_) return false;
  }
  dwarf_.reset(dwarf_begin_elf(file_->elf(), DWARF_C_READ, nullptr));
  if (!dwarf_) return false;
  if (shared_dwarf_) dwarf_setalt(dwarf_.get(), shared_dwarf_.get());

  unit_offsets_.clear();
  Dwarf_Die die;
  uint8_t type = 0;
  for (Dwarf_CU* unit = nullptr;
       dwarf_get_units(dwarf_.get(), unit, &unit, nullptr, &type, &die, nullptr) == 0;) {
    if (type != DW_UT_compile && type != DW_UT_skeleton) continue;
    unit_offsets_.push_back(dwarf_dieoffset(&die));
    if (unit_offsets_.size() % kUnitsPerRelease == 0) release_pages();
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
    if (is_listed[number]) continue;
    if (std::optional<Dwarf_Die> die = die_of(number)) add_ranges(*die, number, unit_ranges_);
    if ((number + 1) % kUnitsPerRelease == 0) release_pages();
  }
  unit_ranges_.sort();
}

std::optional<Dwarf_Die> DebugInfo::die_of(size_t unit) {
  Dwarf_Die die;
  if (unit >= unit_offsets_.size() ||
      dwarf_offdie(dwarf_.get(), unit_offsets_[unit], &die) == nullptr)
    return {};
  return die;
}

const LineTable* DebugInfo::lines_of(uint32_t unit) {
  constexpr size_t kMostBytes = 16 << 20;  // of each form
  if (const auto known = lines_.find(unit); known != lines_.end()) return &known->second;
  if (line_bytes_ > kMostBytes) {
    lines_.clear();
    line_bytes_ = 0;
  }
  if (decoded_bytes_ > kMostBytes && !start_afresh()) return nullptr;
  std::optional<Dwarf_Die> die = die_of(unit);
  if (!die) return nullptr;
  const LineTable& lines = lines_.try_emplace(unit, *die).first->second;
  line_bytes_ += lines.bytes();
  decoded_bytes_ += lines.decoded_bytes();
  return &lines;
}

Scope* DebugInfo::scope_of(uint32_t unit) {
  if (const auto known = scopes_.find(unit); known != scopes_.end()) return &known->second;
  const std::optional<Dwarf_Die> die = die_of(unit);
  if (!die) return nullptr;
  // With -gsplit-dwarf, the functions are described in a .dwo file.
  Dwarf_Die split{};
  dwarf_cu_info(die->cu, nullptr, nullptr, nullptr, &split, nullptr, nullptr, nullptr);
  return &scopes_.try_emplace(unit, split.addr != nullptr ? split : *die).first->second;
}

std::vector<SourceFrame> DebugInfo::frames_at(uint64_t address) {
  const RangeMap::Range* range = unit_ranges_.holding(address);
  const LineTable* lines = range != nullptr ? lines_of(range->number) : nullptr;
  Scope* unit = lines != nullptr ? scope_of(range->number) : nullptr;
  if (unit == nullptr) return {};

  std::vector<SourceFrame> frames;
  for (Scope* scope : unit->functions_at(address)) {
    if (!frames.empty()) {
      frames.back().source = lines->source(number_in(scope->die(), DW_AT_call_file),
                                           number_in(scope->die(), DW_AT_call_line));
    }
    frames.push_back({names_.of(scope->die()), {}});
  }
  if (frames.empty()) frames.emplace_back();  // assembly has lines, but no functions
  frames.back().source = lines->at(address);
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
