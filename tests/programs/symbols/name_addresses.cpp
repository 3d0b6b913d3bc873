// name_addresses MODULE
// Reads lines "ADDRESS FUNCTION", in hex. For each it prints the frames, outermost first, with tabs
// between them and a unit separator between their fields.

#include <fcntl.h>
#include <fmt/core.h>

#include <iostream>

#include "record/symbols/module_symbols.h"

int main(int count, char** words) {
  if (count != 2) return 2;
  const furrow::File file = furrow::File::open(words[1], O_RDONLY);
  furrow::symbols::ModuleSymbols symbols(words[1], file);
  for (uint64_t address = 0, function = 0; std::cin >> std::hex >> address >> function;) {
    for (const furrow::trace::Place& place : symbols.code_at(address, function).places) {
      fmt::print("{}{}\x1f{}\x1f{}\x1f{}\x1f{}", place.is_inlined ? "\t" : "", place.function,
                 place.file, place.line, place.offset, name_of(place.layer));
    }
    fmt::print("\n");
    std::fflush(stdout);
  }
}
