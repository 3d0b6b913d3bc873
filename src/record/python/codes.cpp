#include "record/python/codes.h"

#include <algorithm>

#include "record/python/line_table.h"
#include "record/python/qualified_names.h"

namespace furrow::python {
namespace {

constexpr size_t kMostHeldBytes = 2 << 20, kBytesOfPlace = 48;
constexpr uint64_t kMostInstructions = 1 << 26;
constexpr uint32_t kGeneratorFlags = 0x20 | 0x80 | 0x200;

}  // namespace

void Codes::expect(std::span<const uint64_t> addresses) {
  if (held_bytes_ > kMostHeldBytes) {
    codes_.clear();
    by_bytecode_.clear();
    held_bytes_ = 0;
  }
  ++round_;
  extents_.clear();
  for (uint64_t last = 0; const uint64_t address : addresses) {
    if (std::exchange(last, address) == address) continue;
    if (const auto known = codes_.find(address); known != codes_.end())
      for (const Code::Witness& each : known->second.witnesses)
        extents_.push_back({each.address, each.bytes.size()});
  }
  batch_.fetch(extents_);
}

Code* Codes::find(std::span<const uint64_t> addresses, uint64_t globals) {
  auto known = codes_.find(addresses[0]);
  if (known != codes_.end() && known->second.checked_in != round_ && !is_unchanged(known->second)) {
    const auto held = by_bytecode_.find(known->second.bytecode.start);
    if (held != by_bytecode_.end() && held->second == &known->second) by_bytecode_.erase(held);
    codes_.erase(known);
    known = codes_.end();
  }
  if (known == codes_.end()) {
    std::optional<Code> code = read(addresses, globals);
    if (!code) return nullptr;
    held_bytes_ += 2 * sizeof(Code);
    for (const Code::Witness& each : code->witnesses) held_bytes_ += each.bytes.size();
    known = codes_.emplace(addresses[0], std::move(*code)).first;
    by_bytecode_[known->second.bytecode.start] = &known->second;
  }
  known->second.checked_in = round_;
  return &known->second;
}

uint64_t Codes::holder_of(uint64_t instruction) const {
  const auto after = by_bytecode_.upper_bound(instruction);
  if (after == by_bytecode_.begin()) return 0;
  const Code& code = *std::prev(after)->second;
  return code.bytecode.holds(instruction) ? code.address : 0;
}

const trace::Place* Codes::place_at(Code& code, uint64_t offset, bool is_with_own_code) {
  const bool is_library = is_with_own_code && code.origin == Origin::kInstalled;
  const trace::Place*& known = code.places[2 * offset + (is_library ? 1 : 0)];
  if (!known) {
    trace::Place place = code.place;
    if (is_library && place.layer == trace::Layer::kProgram) place.layer = trace::Layer::kSystem;
    place.line =
        line_at(objects_.layout.minor, objects_.bytes(code.line_table), code.first_line, offset);
    known = places_.hold(std::move(place));
    held_bytes_ += kBytesOfPlace;
  }
  return known;
}

bool Codes::is_unchanged(const Code& code) {
  return std::ranges::all_of(code.witnesses, [&](const Code::Witness& each) {
    return batch_.bytes({each.address, each.bytes.size()}) == each.bytes;
  });
}

std::optional<Code> Codes::read(std::span<const uint64_t> addresses, uint64_t globals) {
  const Layout& layout = objects_.layout;
  const uint64_t address = addresses[0];
  if (!objects_.is_a(address, "code")) return {};
  const std::string head = objects_.raw({address, layout.code.lines + 8U});
  if (head.size() <= layout.object.type) return {};
  const uint64_t name_at = field(head, layout.code.name), file_at = field(head, layout.code.file);

  Code code;
  code.address = address;
  code.first_line = field<uint32_t>(head, layout.code.first_line);
  code.line_table = field(head, layout.code.lines);
  code.is_generator = (field<uint32_t>(head, layout.code.flags) & kGeneratorFlags) != 0;
  code.is_shim = name_at == file_at && code.first_line == 0;
  if (layout.minor >= 11) {
    code.bytecode = {address + layout.code.bytecode, 2 * field(head, layout.object.size)};
  } else {
    const uint64_t bytes = field(head, layout.code.bytecode);
    code.bytecode = {bytes + layout.object.bytes, objects_.word(bytes + layout.object.size)};
  }
  auto name = objects_.text(name_at), file = objects_.text(file_at);
  if (!name || !file || code.bytecode.size > 2 * kMostInstructions) return {};

  std::optional<std::string> qualified;
  if (layout.minor < 11 && name->utf8 != "<module>")
    qualified =
        qualified_name(objects_, {address, name_at, name->utf8, globals, addresses.subspan(1)});
  code.place = place_of(qualified.value_or(name->utf8), file->utf8);
  code.origin = origin_of(file->utf8, layout.minor);

  // All but its count of references. From 3.12 that includes a number that no other code has.
  code.witnesses.push_back({address + layout.object.type, head.substr(layout.object.type)});
  if (layout.code.version == 0 || field<uint32_t>(head, layout.code.version) == 0) {
    code.witnesses.push_back({name->address, std::move(name->raw)});
    code.witnesses.push_back({file->address, std::move(file->raw)});
  }
  // It may have been freed while its strings were read.
  if (objects_.raw({code.witnesses[0].address, code.witnesses[0].bytes.size()}) !=
      code.witnesses[0].bytes)
    return {};
  return code;
}

}  // namespace furrow::python
