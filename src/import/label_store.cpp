#include "import/label_store.h"

#include "trace/format/format.h"
#include "trace/format/limits.h"

namespace furrow::import {

LabelId LabelStore::add(const trace::StoredOperation* operation, std::string_view text) {
  constexpr size_t kMostRecentBytes = 24 << 20;
  constexpr size_t kMostUnwrittenBytes = 4 << 20;
  text = text.substr(0, trace::kMostStoredNameBytes);
  if (recent_bytes_ > kMostRecentBytes) {
    recent_.clear();
    recent_bytes_ = 0;
  }
  Known& known = recent_[trace::checksum(text) + reinterpret_cast<uintptr_t>(operation)];
  if (known.id != LabelId{} && known.label.operation == operation && known.label.text == text)
    return known.id;

  if (unwritten_.size() > kMostUnwrittenBytes) file_.append(std::exchange(unwritten_, {}));
  known = {{operation, std::string(text)}, LabelId{1 + file_.size() + unwritten_.size()}};
  recent_bytes_ += 2 * sizeof known + text.size();
  unwritten_.append(trace::bytes_of(Header{operation, text.size()})).append(text);
  return known.id;
}

void LabelStore::read(uint64_t offset, std::span<char> bytes) const {
  if (offset < file_.size()) return file_.read(offset, bytes);
  unwritten_.copy(bytes.data(), bytes.size(), offset - file_.size());
}

trace::StoredLabel LabelStore::get(LabelId id) const {
  const uint64_t offset = static_cast<uint64_t>(id) - 1;
  Header header{};
  read(offset, trace::room_of(header));
  std::string text(header.text_bytes, '\0');
  read(offset + sizeof header, text);
  return {header.operation, std::move(text)};
}

}  // namespace furrow::import
