#include "record/unwind/frame_table.h"

#include <dwarf.h>

namespace furrow::unwind {
namespace {

// A row of .eh_frame_hdr. Both count from the header.
struct SortedRow {
  int32_t start;
  int32_t entry;
};

constexpr size_t kRowsOfBlock = 128;
constexpr size_t kBlockBytes = kRowsOfBlock * sizeof(SortedRow);
constexpr size_t kMostFunctions = size_t{1} << 23;
constexpr size_t kMostListed = size_t{1} << 20;
constexpr size_t kMostEntryBytes = size_t{1} << 20;
constexpr size_t kMostCieBytes = 1024;
constexpr size_t kMostCies = 1024;
constexpr size_t kWindowBytes = 2048;

}  // namespace

FrameTable::FrameTable(const File& file, const ElfLayout& layout, Format format)
    : file_(file), format_(format) {
  if (format == Format::kEhFrame && use_header(layout)) return;
  section_ = section_of(file, format == Format::kEhFrame ? ".eh_frame" : ".debug_frame")
                 .value_or(Section{});
  list_entries();
}

bool FrameTable::use_header(const ElfLayout& layout) {
  const Extent& extent = layout.eh_frame_hdr;
  const std::string bytes = bytes_at(file_, extent.offset, std::min<uint64_t>(extent.size, 32));
  Cursor header(bytes, extent.address);
  const auto [version, frame_encoding, count_encoding, row_encoding] =
      header.take<std::array<uint8_t, 4>>();
  if (version != 1 || row_encoding != (DW_EH_PE_datarel | DW_EH_PE_sdata4)) return false;
  section_.extent = layout.from(take_pointer(header, frame_encoding));
  const uint64_t count = take_pointer(header, count_encoding);
  if (header.has_failed() || count == 0 || count > kMostFunctions) return false;
  header_address_ = extent.address;
  sorted_ = {.offset = extent.offset + (header.address() - extent.address),
             .size = count * sizeof(SortedRow)};
  block_starts_.resize((count + kRowsOfBlock - 1) / kRowsOfBlock);
  return true;
}

void FrameTable::list_entries() {
  uint64_t at = 0;
  for (size_t count = 0; count < kMostListed; ++count) {
    std::optional<Entry> entry = entry_at(at);
    if (!entry) break;
    const uint64_t next = entry->next;
    if (const Cie* cie = entry->cie ? cie_at(*entry->cie) : nullptr) {
      entry = entry_at(at);
      // The linker leaves the entries of discarded functions, at address 0.
      const uint64_t start = entry ? take_pointer(entry->body, cie->pointer_encoding) : 0;
      if (start != 0) listed_.push_back({start, at});
    }
    at = next;
  }
  std::ranges::sort(listed_, {}, &Listed::start);
}

std::optional<uint64_t> FrameTable::search_header(uint64_t address) {
  const auto absolute = [&](int32_t offset) {
    return header_address_ + static_cast<uint64_t>(offset);
  };
  size_t block = 0;
  for (size_t end = block_starts_.size(); end - block > 1;) {
    const size_t middle = (block + end) / 2;
    std::optional<uint64_t>& start = block_starts_[middle];
    if (!start) {
      const std::string row = bytes_at(file_, sorted_.offset + middle * kBlockBytes, 4);
      start = absolute(Cursor(row).take<int32_t>());
    }
    (*start <= address ? block : end) = middle;
  }
  const std::string bytes = bytes_at(file_, sorted_.offset + block * kBlockBytes,
                                     std::min(kBlockBytes, sorted_.size - block * kBlockBytes));
  std::optional<uint64_t> found;
  for (Cursor rows(bytes); !rows.is_at_end();) {
    const auto row = rows.take<SortedRow>();
    if (absolute(row.start) > address) break;
    found = absolute(row.entry) - section_.extent.address;
  }
  return found;
}

std::optional<uint64_t> FrameTable::search_list(uint64_t address) const {
  const auto after = std::ranges::upper_bound(listed_, address, {}, &Listed::start);
  if (after == listed_.begin()) return {};
  return std::prev(after)->at;
}

std::string_view FrameTable::read(uint64_t at, size_t count) {
  if (at >= section_.extent.size) return {};
  const uint64_t left = section_.extent.size - at;
  count = std::min(count, left);
  if (!section_.inflated.empty()) return std::string_view(section_.inflated).substr(at, count);
  if (at < window_at_ || at + count > window_at_ + window_.size()) {
    window_at_ = at;
    window_ =
        bytes_at(file_, section_.extent.offset + at, std::max(count, std::min(kWindowBytes, left)));
  }
  return std::string_view(window_).substr(std::min(at - window_at_, window_.size()), count);
}

std::optional<FrameTable::Entry> FrameTable::entry_at(uint64_t at) {
  Cursor head(read(at, 12), at);
  uint64_t length = head.take<uint32_t>();
  const bool is_long = length == UINT32_MAX;
  if (is_long) length = head.take<uint64_t>();
  if (head.has_failed() || length == 0 || length > kMostEntryBytes) return {};
  const uint64_t id_at = head.address();
  Entry entry{id_at + length, {}, Cursor(read(id_at, length), section_.extent.address + id_at)};
  if (entry.body.rest().size() != length) return {};
  if (format_ == Format::kEhFrame) {
    if (const auto back = entry.body.take<uint32_t>(); back != 0) entry.cie = id_at - back;
  } else {
    const uint64_t id = is_long ? entry.body.take<uint64_t>() : entry.body.take_wide<int32_t>();
    if (id != UINT64_MAX) entry.cie = id;
  }
  return entry;
}

const Cie* FrameTable::cie_at(uint64_t at) {
  if (cies_.size() > kMostCies) cies_.clear();
  const auto [place, is_new] = cies_.try_emplace(at);
  if (is_new) {
    const std::optional<Entry> entry = entry_at(at);
    if (entry && !entry->cie && entry->body.rest().size() <= kMostCieBytes)
      place->second = Cie::parse(entry->body);
  }
  return place->second ? &*place->second : nullptr;
}

std::shared_ptr<const FrameRules> FrameTable::rules_at(uint64_t address) {
  const auto kept = rules_by_end_.upper_bound(address);
  if (kept != rules_by_end_.end() && kept->second->start <= address) return kept->second;

  const std::optional<uint64_t> at =
      block_starts_.empty() ? search_list(address) : search_header(address);
  std::optional<Entry> entry = at ? entry_at(*at) : std::nullopt;
  const Cie* cie = entry && entry->cie ? cie_at(*entry->cie) : nullptr;
  entry = cie != nullptr ? entry_at(*at) : std::nullopt;  // again, since the CIE has been read
  if (!entry) return nullptr;
  std::optional<FrameRules> rules = rules_of_fde(entry->body, *cie);
  if (!rules || address < rules->start || address >= rules->end) return nullptr;
  bytes_ += rules->bytes();
  std::shared_ptr<const FrameRules>& place = rules_by_end_[rules->end];
  return place = std::make_shared<FrameRules>(std::move(*rules));
}

void FrameTable::forget_rules() {
  rules_by_end_.clear();
  bytes_ = 0;
}

}  // namespace furrow::unwind
