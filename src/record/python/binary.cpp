#include "record/python/binary.h"

#include <fmt/core.h>
#include <gelf.h>

#include <algorithm>
#include <array>
#include <map>
#include <memory>

namespace furrow::python {
namespace {

using PartNames = std::map<std::string_view, Part>;

// A stripped interpreter has only the names that start with Py or _Py, and not all of those.
const PartNames kInterpreterParts = {
    {"_PyEval_EvalFrameDefault", Part::kLoop},
    {"main", Part::kShown},
    {"list_sort_impl", Part::kShown},
    {"collect", Part::kCollector},
    {"gc_collect_main", Part::kCollector},
    {"_PyGC_Collect", Part::kCollector},
    {"sre_search", Part::kShown},
    {"sre_ucs1_match", Part::kShown},
    {"sre_ucs2_match", Part::kShown},
    {"sre_ucs4_match", Part::kShown},
    {"Py_CompileStringObject", Part::kShown},
    {"PyMarshal_ReadObjectFromString", Part::kShown},
    {"take_gil", Part::kShown},
    {"acquire_timed", Part::kLock},
    {"PyThread_acquire_lock", Part::kLock},
    {"PyThread_acquire_lock_timed", Part::kLock},
    {"_PyParkingLot_Park", Part::kLock},
    {"_PySemaphore_Wait", Part::kLock},
    {"_queue_SimpleQueue_get", Part::kQueue},
    {"_queue_SimpleQueue_get_impl", Part::kQueue},
};

const PartNames kCLibraryParts = {
    {"pthread_cond_wait", Part::kCondition},
    {"pthread_cond_timedwait", Part::kCondition},
    {"pthread_cond_clockwait", Part::kCondition},
    {"pthread_mutex_lock", Part::kCondition},
    {"sem_wait", Part::kLock},
    {"sem_timedwait", Part::kLock},
    {"sem_clockwait", Part::kLock},
};

class Symbols {
 public:
  explicit Symbols(const File& file) : file_(file) {
    if (file && elf_version(EV_CURRENT) != EV_NONE)
      elf_.reset(elf_begin(file.fd(), ELF_C_READ, nullptr));
  }

  [[nodiscard]] bool is_64_bit() const { return gelf_getclass(elf_.get()) == ELFCLASS64; }

  // Those that the table defines, with no suffix such as ".cold".
  void for_each(uint32_t table, const auto& take) const {
    GElf_Shdr header;
    for (Elf_Scn* section = nullptr; (section = elf_nextscn(elf_.get(), section));) {
      if (!gelf_getshdr(section, &header) || header.sh_type != table) continue;
      Elf_Data* data = elf_getdata(section, nullptr);
      GElf_Sym symbol;
      for (int index = 0; gelf_getsym(data, index, &symbol); ++index) {
        if (symbol.st_shndx == SHN_UNDEF) continue;
        if (const char* name = elf_strptr(elf_.get(), header.sh_link, symbol.st_name))
          take(std::string_view(name, std::strcspn(name, ".")), symbol);
      }
    }
  }

  // The first words of a variable, as they are before the program runs.
  template <size_t kCount>
  [[nodiscard]] std::array<uint64_t, kCount> words_of(const GElf_Sym& symbol) const {
    std::array<uint64_t, kCount> words{};
    GElf_Shdr header;
    if (!gelf_getshdr(elf_getscn(elf_.get(), symbol.st_shndx), &header) ||
        header.sh_type != SHT_PROGBITS ||
        file_.read_at(header.sh_offset + symbol.st_value - header.sh_addr,
                      {reinterpret_cast<char*>(words.data()), sizeof words}) != sizeof words)
      return {};
    return words;
  }

  void add_parts(uint32_t table, const PartNames& names, Parts& parts) const {
    for_each(table, [&](std::string_view name, const GElf_Sym& symbol) {
      if (const auto known = names.find(name); known != names.end())
        parts.add({symbol.st_value, symbol.st_size}, known->second);
    });
  }

 private:
  const File& file_;
  std::unique_ptr<Elf, int (*)(Elf*)> elf_{nullptr, elf_end};
};

bool is_named_python(std::string_view path) {
  return file_name(path).starts_with("libpython") || file_name(path).starts_with("python");
}

// The symbols by which an interpreter and its version are known.
struct Signs {
  Signs(const Symbols& symbols, uint32_t table) {
    symbols.for_each(table, [&](std::string_view name, const GElf_Sym& symbol) {
      if (!name.starts_with("Py") && !name.starts_with("_Py")) return;
      if (name == "Py_GetVersion") is_python = true;
      if (name == "_PyRuntime") runtime = symbol;
      if (name == "Py_Version") version = symbol;
      if (name == "PyFrame_GetCode") minor = std::max(minor, 9);
      if (name == "PyIter_Send") minor = 10;
      if (GELF_ST_TYPE(symbol.st_info) != STT_FUNC) return;
      lowest = std::min(lowest, symbol.st_value);
      highest = std::max(highest, symbol.st_value + symbol.st_size);
    });
  }

  bool is_python = false;
  GElf_Sym runtime{}, version{};
  int minor = 0;  // by the functions that each brought, until 3.11 brought Py_Version
  uint64_t lowest = UINT64_MAX, highest = 0;
};

std::optional<Layout> layout_by(const Signs& signs, const Symbols& symbols, std::string& problem) {
  constexpr int kCandidate = 0xc;  // layouts change until the first release candidate
  const auto version = static_cast<int32_t>(symbols.words_of<1>(signs.version)[0]);
  const int major = version != 0 ? (version >> 24) & 255 : 3;
  const int minor = version != 0 ? (version >> 16) & 255 : signs.minor;
  const std::string name = fmt::format("Python {}.{}", major, minor);

  if (major != 3 || minor < kOldestMinor || minor > kNewestMinor) {
    problem = fmt::format("{} is not one of 3.{} to 3.{}",
                          minor == 0 ? "its version of Python" : name, kOldestMinor, kNewestMinor);
  } else if (version != 0 && ((version >> 4) & 15) < kCandidate) {
    problem = name + " is an alpha or beta release";
  } else if (const auto layout = layout_of(minor, symbols.words_of<kPublishedWords>(signs.runtime));
             layout && signs.runtime.st_value != 0 && symbols.is_64_bit()) {
    return layout;
  } else {
    problem = name + " is built in a way that is not known";
  }
  return {};
}

}  // namespace

void Parts::add(Extent function, Part part) {
  const auto after = std::ranges::upper_bound(functions_, function.start, {},
                                              [](const auto& each) { return each.first.start; });
  functions_.emplace(after, function, part);
}

Part Parts::at(uint64_t address) const {
  const auto after = std::ranges::upper_bound(functions_, address, {},
                                              [](const auto& each) { return each.first.start; });
  return after != functions_.begin() && after[-1].first.holds(address) ? after[-1].second
                                                                       : Part::kPlumbing;
}

bool Parts::has(Part part) const {
  return std::ranges::any_of(functions_, [part](const auto& each) { return each.second == part; });
}

bool may_have_interpreter(std::string_view path) {
  const std::string_view name = file_name(path);
  return name.starts_with("libpython") || (name.find(".so") == name.npos && !name.starts_with('['));
}

std::optional<Binary> read_binary(std::string_view path, const File& file, std::string& problem) {
  const Symbols symbols(file);
  Signs signs(symbols, SHT_DYNSYM);
  if (!signs.is_python && is_named_python(path)) signs = Signs(symbols, SHT_SYMTAB);
  if (!signs.is_python) return {};
  const std::optional<Layout> layout = layout_by(signs, symbols, problem);
  if (!layout) return {};

  Binary binary = {signs.runtime.st_value, *layout, {}, {0, UINT64_MAX}};
  if (!is_named_python(path)) binary.code = {signs.lowest, signs.highest - signs.lowest};
  for (const uint32_t table : {uint32_t{SHT_DYNSYM}, uint32_t{SHT_SYMTAB}})
    symbols.add_parts(table, kInterpreterParts, binary.parts);
  binary.hides_collector = !binary.parts.has(Part::kCollector);
  return binary;
}

Parts parts_of_c_library(const File& file) {
  Parts parts;
  Symbols(file).add_parts(SHT_DYNSYM, kCLibraryParts, parts);
  return parts;
}

}  // namespace furrow::python
