// The entries of .eh_frame and .debug_frame: DWARF 5, section 6.4, and the Linux Standard Base.
#pragma once

#include <optional>
#include <string>

#include "record/unwind/cursor.h"
#include "record/unwind/frame_rules.h"

namespace furrow::unwind {

// A common information entry: what the entries of many functions share.
struct Cie {
  // `body` is what follows the entry's id.
  static std::optional<Cie> parse(Cursor body);

  uint64_t code_factor = 0;
  uint64_t data_factor = 0;
  uint64_t return_column = 0;
  uint8_t pointer_encoding = 0;
  bool has_augmentation = false;
  bool is_signal_frame = false;
  std::string instructions{};
};

// `encoding` is a DW_EH_PE_ value.
uint64_t take_pointer(Cursor& cursor, uint8_t encoding);

// Runs a frame description entry. `body` is what follows its pointer to the CIE.
std::optional<FrameRules> rules_of_fde(Cursor body, const Cie& cie);

}  // namespace furrow::unwind
