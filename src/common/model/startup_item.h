// An item that Furrow adds to a list in the environment only while a program starts.
//
// The loader and AddressSanitizer read their variables before the program runs. The program must
// not see Furrow's items, or a script's ${NAME:-DEFAULT} would lose its default. So an item is
// appended at each exec, and the preloaded library takes it out again.
#pragma once

#include <string_view>

#include "generated/roctx_folder.h"

namespace furrow {

struct StartupItem {
  [[nodiscard]] constexpr std::string_view variable() const {
    return {prefix.data(), prefix.size() - 1};
  }

  std::string_view prefix;
  std::string_view text;
  std::string_view if_was_empty;  // follows the text if the variable was set, and empty
  bool is_in_private_folder = false;
};

// Lets a program that is linked to ROCTx start where there is none.
inline constexpr StartupItem kRoctxItem{"LD_LIBRARY_PATH=", FURROW_ROCTX_IN_PRIVATE_DIR, "/", true};
// GCC's sanitizer stops a program in which another library comes first. The comma tells the item
// from a user's own.
inline constexpr StartupItem kAsanItem{"ASAN_OPTIONS=", "verify_asan_link_order=0,", ","};

}  // namespace furrow
