#include "inprocess/recorder/recorder.h"
#include "inprocess/sources/nvtx/calls.h"

namespace furrow::nvtx {

// Not wcstombs, which follows the program's locale.
Narrowed::Narrowed(const wchar_t* wide) : is_null_(wide == nullptr) {
  bool is_unicode = true;
  size_t used = 0;
  for (; !is_null_ && *wide != 0 && used <= kMaxNameBytes; ++wide) {
    auto letter = std::bit_cast<uint32_t>(*wide);
    if (letter > 0x10ffff || (letter >= 0xd800 && letter <= 0xdfff)) {
      letter = 0xfffd;
      is_unicode = false;
    }
    constexpr std::array<uint32_t, 4> kLeadBits = {0, 0xc0, 0xe0, 0xf0};
    size_t more = 0;
    for (const uint32_t limit : {0x80U, 0x800U, 0x10000U}) more += letter >= limit ? 1 : 0;
    bytes_[used++] = static_cast<char>(kLeadBits[more] | letter >> (6 * more));
    while (more-- != 0) bytes_[used++] = static_cast<char>(0x80 | (letter >> (6 * more) & 0x3f));
  }
  bytes_[used] = '\0';
  if (!is_unicode) recorder::Recorder(Domain::kNvtx).count(Notice::kBadWideText);
}

}  // namespace furrow::nvtx
