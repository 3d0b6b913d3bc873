#include "record/symbols/module_symbols.h"

#include "record/symbols/function_name.h"
#include "record/symbols/instructions.h"
#include "record/symbols/module_tables.h"

namespace furrow::symbols {
namespace {

using trace::Layer;

std::string_view last_part(std::string_view path) { return path.substr(path.rfind('/') + 1); }

// Clang wraps an outlined body in a second function, which has the same parent.
void drop_wrapper(std::vector<SourceFrame>& frames) {
  if (frames.size() < 2 || !frames[1].function.is_outlined) return;
  if (!frames[0].function.name.empty()) frames[1].function = frames[0].function;
  frames.erase(frames.begin());
}

}  // namespace

ModuleSymbols::ModuleSymbols(const std::string& path, const File& file)
    : name_(last_part(path)), family_(family_of_module(path)) {
  if (std::unique_ptr<ElfFile> elf = ElfFile::in(file, path)) {
    tables_ = std::make_unique<ModuleTables>(std::move(elf));
  }
}

ModuleSymbols::ModuleSymbols(ModuleSymbols&&) noexcept = default;
ModuleSymbols::~ModuleSymbols() = default;

const Code& ModuleSymbols::code_at(uint64_t address, uint64_t function) {
  constexpr uint64_t kMostInflatedBytes = 16 << 20;  // which take about 0.1 s
  const Code*& code = addresses_[address];
  if (code == nullptr) {
    const bool is_programs = layer_of(family_) == Layer::kProgram;
    code = &*codes_.insert(look_up(address, function, is_programs ? kMostInflatedBytes : 0)).first;
  }
  return *code;
}

trace::Place ModuleSymbols::place_at(uint64_t address) {
  trace::Place place = std::move(look_up(address, 0, UINT64_MAX).places.back());
  return {std::move(place.function), std::move(place.file), place.line, name_, address};
}

std::string_view ModuleSymbols::build_id() {
  return is_readable() ? tables_->file().build_id() : "";
}

bool ModuleSymbols::is_readable() {
  if (tables_ && !tables_->is_unchanged()) tables_.reset();
  return tables_ != nullptr;
}

const ModuleSymbols::Demangled& ModuleSymbols::demangled(std::string_view symbol) {
  const auto [entry, is_new] = demangled_.try_emplace(symbol.data());
  if (is_new) entry->second = {function_name(symbol), is_mangled(symbol), is_rusts(symbol)};
  return entry->second;
}

ModuleSymbols::Known ModuleSymbols::known(const std::string& function, bool is_rusts) {
  const auto [entry, is_new] = known_.try_emplace(function);
  if (is_new) entry->second = {family_of_function(function, is_rusts), purpose_of(function)};
  return entry->second;
}

Code ModuleSymbols::look_up(uint64_t address, uint64_t function, uint64_t most_inflated_bytes) {
  if (!is_readable()) return nameless(function);
  tables_->limit_pages();
  if (tables_->stubs().holds(address)) return stub_at(address, function);

  const Symbol symbol = tables_->symbols().at(address, function).value_or(Symbol{"", function});
  const Demangled& outermost = demangled(symbol.name);
  std::vector<SourceFrame> frames;
  if (DebugInfo* info = tables_->debug_info(most_inflated_bytes)) frames = info->frames_at(address);
  if (frames.empty()) frames.emplace_back();
  if (frames[0].function.name.empty() || outermost.is_mangled) {
    frames[0].function.name = outermost.name;
  }
  drop_wrapper(frames);

  Code code;
  const bool is_libc = tables_->is_static_libc(address, outermost.name);
  for (const SourceFrame& frame : frames) add_frame(code, frame, outermost.is_rusts, is_libc);
  code.places[0].offset = symbol.begin;
  // A runtime's busy wait is a loop of a few instructions. Elsewhere, work may be as near.
  constexpr uint64_t kLoopBytes = 32;
  const bool is_runtimes = layer_of(code.family) == Layer::kRuntime;
  code.is_busy_wait = is_near_pause(tables_->file(), address, is_runtimes ? kLoopBytes : 0);
  return code;
}

Code ModuleSymbols::nameless(uint64_t function) const {
  return {{{.module = name_, .offset = function, .layer = layer_of(family_)}}, family_};
}

Code ModuleSymbols::stub_at(uint64_t address, uint64_t function) {
  Code code = nameless(function);
  trace::Place& place = code.places[0];
  if (const std::optional<Symbol> stub = tables_->stubs().at(address)) {
    place.function = demangled(stub->name).name + "@plt";
    place.offset = stub->begin;
  }
  if (place.layer == Layer::kProgram) place.layer = Layer::kSystem;  // the linker wrote it
  return code;
}

void ModuleSymbols::add_frame(Code& code, const SourceFrame& frame, bool is_rusts, bool is_libc) {
  const bool is_inlined = !code.places.empty();
  const auto [path, line] = frame.source;
  auto [family, purpose] = known(frame.function.name, is_rusts);
  if (family_ != Family::kNone) family = family_;
  // In C and C++ with no inlined calls recorded, a whole function's line may be a header's.
  if (family == Family::kNone && (is_inlined || is_rusts)) family = family_of_source(path);
  if (family == Family::kNone && is_libc) family = Family::kSystem;

  if (!is_inlined) code.family = family;
  if (family == Family::kNone) {
    code.purpose = Purpose::kUnknown;
  } else if (code.purpose == Purpose::kUnknown) {
    code.purpose = purpose;
  }
  code.places.push_back({.function = frame.function.name,
                         .file = std::string(line != 0 ? last_part(path) : ""),
                         .line = line,
                         .module = name_,
                         .layer = layer_of(family),
                         .is_inlined = is_inlined});
}

}  // namespace furrow::symbols
