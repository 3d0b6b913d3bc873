// An input is a module whose code is named, or else a symbol.

#include <elf.h>
#include <fcntl.h>

#include <random>

#include "fuzz/parsers.h"
#include "record/symbols/function_name.h"
#include "record/symbols/module_symbols.h"

namespace furrow::fuzz {

void parse_symbols(std::string_view input) {
  if (!input.starts_with(ELFMAG)) {
    symbols::family_of_module(input);
    symbols::purpose_of(symbols::function_name(input));
    return;
  }
  const std::filesystem::path path = fresh_folder("symbols") / "module.so";
  write_file(path, input);
  const File file = File::open(path, O_RDONLY);
  symbols::ModuleSymbols module(path, file);
  constexpr uint64_t kEndOfCode = 0x800;
  for (uint64_t address = 0; address < kEndOfCode; address += 7) {
    const std::vector<trace::Place>& places = module.code_at(address, address & ~15ULL).places;
    require(!places.empty() && !places[0].is_inlined);
  }
}

// The damaged copies let a build without libFuzzer try some too.
Seeds symbols_seeds() {
  const std::string module = contents_of(FURROW_SMALL_MODULE);
  Seeds seeds = {module,
                 "_ZNK2md6SolverIdLi3EE4stepEPFviE.cold",
                 "_ZN4core3ptr25drop_in_place$LT$r..G$GT$17h33f50d94166b17b1E",
                 "_RNvMNtCsjrHSEGnQ3l9_3std5futexNtB2_5Mutex4lock",
                 "__fields_MOD_relax._omp_fn.0",
                 "_QMfieldsFrelaxPsweep",
                 "fields_mp_relax_"};
  std::mt19937 random(1);
  for (int copies = 0; copies < 100; ++copies) {
    std::string& copy = seeds.emplace_back(module);
    for (int bytes = 0; bytes < 16; ++bytes)
      copy[random() % copy.size()] = static_cast<char>(random());
  }
  return seeds;
}

}  // namespace furrow::fuzz
