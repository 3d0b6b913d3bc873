#include "record/symbols/instructions.h"

#include <cstring>

namespace furrow::symbols {
namespace {

using namespace std::string_view_literals;

bool skip(std::string_view& code, std::string_view instruction) {
  const bool is_next = code.starts_with(instruction);
  if (is_next) code.remove_prefix(instruction.size());
  return is_next;
}

// 0 if the code ends before it.
uint32_t take_word(std::string_view& code) {
  uint32_t word = 0;
  if (code.size() < sizeof word) return 0;
  std::memcpy(&word, code.data(), sizeof word);
  code.remove_prefix(sizeof word);
  return word;
}

uint64_t sign_extended(uint64_t field, int bits) {
  return static_cast<uint64_t>(static_cast<int64_t>(field << (64 - bits)) >> (64 - bits));
}

std::optional<uint64_t> slot_of_x86_stub(std::string_view code, uint64_t stub) {
  const uint64_t end = stub + code.size();
  skip(code, "\xf3\x0f\x1e\xfa");               // endbr64
  if (skip(code, "\x41\xbb")) take_word(code);  // mov $index, %r11d, as mold has it
  skip(code, "\xf2");                           // bnd
  if (!skip(code, "\xff\x25")) return {};       // jmp *distance(%rip)
  const uint64_t distance = sign_extended(take_word(code), 32);
  return end - code.size() + distance;
}

std::optional<uint64_t> slot_of_arm_stub(std::string_view code, uint64_t stub) {
  if (skip(code, "\x5f\x24\x03\xd5")) stub += 4;  // bti c
  const uint32_t page = take_word(code);          // adrp x16, pages
  const uint32_t load = take_word(code);          // ldr x17, [x16, words]
  if ((page & 0x9f00001f) != 0x90000010 || (load & 0xffc003ff) != 0xf9400211) return {};
  const uint64_t pages = sign_extended((page >> 5 & 0x7ffff) << 2 | (page >> 29 & 3), 21);
  return ((stub >> 12) + pages) << 12 | (load >> 10 & 0xfff) * 8;
}

bool has_x86_pause(std::string_view code, size_t first, size_t last) {
  constexpr std::string_view kPause = "\xf3\x90";
  // After one of these, the same bytes are an operand and a nop or a constant.
  constexpr auto kOpcodes = "\x01\x09\x21\x29\x31\x39\x63\x83\x85\x89\x8b\x28\x58\x59\x5c"sv;
  for (size_t at = first < kPause.size() ? 0 : first - kPause.size(); at <= last; ++at) {
    if (code.substr(at).starts_with(kPause) &&
        (at == 0 || kOpcodes.find(code[at - 1]) == std::string_view::npos)) {
      return true;
    }
  }
  return false;
}

bool has_arm_pause(std::string_view code, size_t first, size_t last) {
  constexpr uint32_t kYield = 0xd503203f;
  constexpr uint32_t kWaitForEvent = 0xd503205f;
  constexpr uint32_t kIsb = 0xd5033fdf;  // Rust's and others' choice, since `yield` takes no time
  for (size_t at = first < 4 ? 0 : (first - 1) / 4 * 4; at <= last; at += 4) {
    std::string_view rest = code.substr(at);
    const uint32_t word = take_word(rest);
    if (word == kYield || word == kWaitForEvent || word == kIsb) return true;
  }
  return false;
}

}  // namespace

std::optional<uint64_t> slot_of_stub(const ElfFile& file, uint64_t stub) {
  if (file.machine() == EM_X86_64) return slot_of_x86_stub(file.code_from(stub), stub);
  if (file.machine() == EM_AARCH64) return slot_of_arm_stub(file.code_from(stub), stub);
  return {};
}

bool is_near_pause(const ElfFile& file, uint64_t address, uint64_t reach) {
  const ElfFile::Section* section = file.code_section_at(address);
  if (section == nullptr) return false;
  const std::string_view code = file.bytes_of(*section);
  const size_t at = address - section->header.sh_addr;
  const size_t first = at - std::min(at, reach);
  const size_t last = std::min(at + reach, code.size());
  if (file.machine() == EM_X86_64) return has_x86_pause(code, first, last);
  return file.machine() == EM_AARCH64 && has_arm_pause(code, first, last);
}

}  // namespace furrow::symbols
