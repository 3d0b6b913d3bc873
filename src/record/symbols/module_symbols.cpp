#include "record/symbols/module_symbols.h"

#include <ranges>

#include "record/symbols/debug_files.h"
#include "record/symbols/debug_info.h"
#include "record/symbols/function_name.h"
#include "record/symbols/instructions.h"
#include "record/symbols/stubs.h"
#include "record/symbols/symbol_table.h"

namespace furrow::symbols {
namespace {

using trace::Layer;

std::string_view last_part(std::string_view path) { return path.substr(path.rfind('/') + 1); }

bool has_dwarf(const ElfFile& file) {
  return file.section(".debug_info") != nullptr || file.section(".zdebug_info") != nullptr;
}

}  // namespace

// All that is read from a module's files.
class ModuleSymbols::Tables {
 public:
  explicit Tables(std::unique_ptr<ElfFile> file)
      : file_(std::move(file)),
        debug_file_(has_dwarf(*file_) ? nullptr : debug_file_of(*file_)),
        symbols_(symbol_sections()),
        stubs_(*file_, symbols_),
        libc_begin_(find_static_libc()) {}

  [[nodiscard]] const ElfFile& file() const { return *file_; }
  [[nodiscard]] const SymbolTable& symbols() const { return symbols_; }
  Stubs& stubs() { return stubs_; }

  [[nodiscard]] bool is_unchanged() const {
    return file_->is_unchanged() && (!debug_file_ || debug_file_->is_unchanged()) &&
           (!debug_info_ || debug_info_->is_unchanged());
  }

  [[nodiscard]] bool is_static_libc(uint64_t address, std::string_view function) const {
    return libc_begin_ && (address >= *libc_begin_ || function.starts_with("__"));
  }

  std::vector<SourceFrame> frames_at(uint64_t address, bool at_any_cost) {
    // Inflating takes about 5 ms for each MiB.
    const uint64_t most_inflated_bytes = at_any_cost ? UINT64_MAX : 16 << 20;
    if (!debug_info_ && most_inflated_bytes > tried_bytes_) {
      tried_bytes_ = most_inflated_bytes;
      const ElfFile& holder = debug_file_ ? *debug_file_ : *file_;
      if (has_dwarf(holder)) debug_info_ = DebugInfo::in(holder, most_inflated_bytes);
    }
    return debug_info_ ? debug_info_->frames_at(address) : std::vector<SourceFrame>();
  }

  // Each look-up leaves a few pages of large files mapped.
  void release_pages_at_times() {
    constexpr uint64_t kLookUpsBetween = 64;
    constexpr size_t kLargeBytes = 8 << 20;
    if (look_ups_++ % kLookUpsBetween != 0) return;
    if (file_->bytes().size() > kLargeBytes) file_->release_pages();
    if (debug_file_ && debug_file_->bytes().size() > kLargeBytes) debug_file_->release_pages();
  }

 private:
  std::vector<SymbolSection> symbol_sections() {
    for (const ElfFile* file : {file_.get(), debug_file_.get()}) {
      if (file != nullptr && file->section(SHT_SYMTAB) != nullptr) return {{*file, SHT_SYMTAB}};
    }
    std::vector<SymbolSection> sections{{*file_, SHT_DYNSYM}};
    embedded_file_ = embedded_symbols_of(*file_);
    if (embedded_file_) sections.emplace_back(*embedded_file_, SHT_SYMTAB);
    return sections;
  }

  // A static program is linked with libc last, and its start-up code is the first that is taken.
  [[nodiscard]] std::optional<uint64_t> find_static_libc() const {
    const ElfFile::Section* imports = file_->section(SHT_DYNSYM);
    if (imports != nullptr && imports->header.sh_size > imports->header.sh_entsize) return {};
    const std::optional<uint64_t> libc = symbols_.address_of("__libc_start_main");
    const std::optional<uint64_t> main = symbols_.address_of("main");
    if (!libc || !main) return {};
    return *main < *libc ? *libc : UINT64_MAX;
  }

  std::unique_ptr<ElfFile> file_;
  std::unique_ptr<ElfFile> debug_file_;
  std::unique_ptr<ElfFile> embedded_file_;
  SymbolTable symbols_;
  Stubs stubs_;
  std::optional<uint64_t> libc_begin_;
  std::unique_ptr<DebugInfo> debug_info_;
  uint64_t tried_bytes_ = 0;
  uint64_t look_ups_ = 0;
};

ModuleSymbols::ModuleSymbols(const std::string& path, const File& file)
    : name_(last_part(path)), family_(family_of_module(path)) {
  if (std::unique_ptr<ElfFile> elf = ElfFile::in(file, path)) {
    tables_ = std::make_unique<Tables>(std::move(elf));
  }
}

ModuleSymbols::ModuleSymbols(ModuleSymbols&&) noexcept = default;
ModuleSymbols::~ModuleSymbols() = default;

ModuleSymbols::Tables* ModuleSymbols::tables() {
  if (tables_ && !tables_->is_unchanged()) tables_.reset();
  return tables_.get();
}

std::string_view ModuleSymbols::build_id() {
  return tables() != nullptr ? tables_->file().build_id() : "";
}

const Code& ModuleSymbols::code_at(uint64_t address, uint64_t function) {
  const auto [entry, is_new] = codes_.try_emplace(address);
  if (is_new) entry->second = look_up(address, function, false);
  return entry->second;
}

trace::Place ModuleSymbols::place_at(uint64_t address) {
  trace::Place place = std::move(look_up(address, 0, true).places.back());
  return {std::move(place.function), std::move(place.file), place.line, name_, address};
}

Code ModuleSymbols::look_up(uint64_t address, uint64_t function, bool at_any_cost) {
  Code code{{{.module = name_, .offset = function, .layer = layer_of(family_)}}, family_};
  if (tables() == nullptr) return code;
  tables_->release_pages_at_times();

  if (tables_->stubs().holds(address)) {
    trace::Place& place = code.places[0];
    if (const std::optional<Symbol> stub = tables_->stubs().at(address)) {
      place.function = function_name(stub->name) + "@plt";
      place.offset = stub->begin;
    }
    if (place.layer == Layer::kProgram) place.layer = Layer::kSystem;
    return code;
  }

  const Symbol symbol = tables_->symbols().at(address, function).value_or(Symbol{"", function});
  const bool is_programs = layer_of(family_) == Layer::kProgram;
  std::vector<SourceFrame> frames;
  if (is_programs || at_any_cost) frames = tables_->frames_at(address, at_any_cost);
  if (frames.empty()) frames.emplace_back();
  if (frames[0].function.name.empty() || is_mangled(symbol.name)) {
    frames[0].function.name = function_name(symbol.name);
  }

  code.places.clear();
  for (SourceFrame& frame : frames) {
    // Clang wraps an outlined body in a second function.
    if (frame.function.is_outlined && code.places.size() == 1) {
      if (!code.places[0].function.empty()) frame.function.name = code.places[0].function;
      code.places.clear();
    }
    const bool is_inlined = !code.places.empty();
    Family family = is_programs ? family_of_function(frame.function.name) : family_;
    if (family == Family::kNone && is_inlined) family = family_of_source(frame.path);
    if (family == Family::kNone) {
      family = tables_->is_static_libc(address, frame.function.name) ? Family::kSystem : family_;
    }
    if (!is_inlined) code.family = family;
    code.places.push_back({.function = std::move(frame.function.name),
                           .file = std::string(frame.line != 0 ? last_part(frame.path) : ""),
                           .line = frame.line,
                           .module = name_,
                           .offset = is_inlined ? 0 : symbol.begin,
                           .layer = layer_of(family),
                           .is_inlined = is_inlined});
  }

  for (const trace::Place& place : code.places | std::views::reverse) {
    if (place.layer == Layer::kProgram && code.family != Family::kBlas) break;
    if (const Purpose purpose = purpose_of(place.function); purpose != Purpose::kUnknown) {
      code.purpose = purpose;
    }
  }
  // A library's busy wait is a loop of a few instructions. In the program, work may be as near.
  constexpr uint64_t kLoopBytes = 32;
  const bool is_library = code.places.back().layer != Layer::kProgram;
  code.is_busy_wait = is_near_pause(tables_->file(), address, is_library ? kLoopBytes : 0);
  return code;
}

}  // namespace furrow::symbols
