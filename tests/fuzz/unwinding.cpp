// An input is a module's file, and after a mark some registers and a stack. Whatever they hold,
// unwinding must end, with frames that lie in the module.

#include <elf.h>
#include <sys/stat.h>
#include <unistd.h>

#include "fuzz/parsers.h"
#include "record/unwind/instruction.h"
#include "record/unwind/unwinder.h"
#include "trace/format/format.h"

namespace furrow::fuzz {
namespace {

constexpr std::string_view kStackMark = "<stack>";
constexpr uint64_t kModuleStart = 0x40'0000;
constexpr uint64_t kStackStart = 0x70'0000;

struct StackHead {
  uint16_t pc;
  uint16_t frame_pointer;  // from the stack's start; at 0 the thread is blocked
  uint16_t copied_bytes;
};

class OnlyStack final : public unwind::Memory {
 public:
  explicit OnlyStack(std::string_view bytes) : bytes_(kBelow, '\0') { bytes_ += bytes; }

  size_t read(uint64_t address, std::span<char> buffer) const override {
    const uint64_t at = address - (kStackStart - kBelow);
    return at < bytes_.size() ? bytes_.copy(buffer.data(), buffer.size(), at) : 0;
  }

 private:
  static constexpr size_t kBelow = 512;
  std::string bytes_;
};

// Returns whether the stack is whole.
bool unwind_input(std::string_view input) {
  const std::string_view file = input.substr(0, input.find(kStackMark));
  unwind::Cursor rest(input.substr(std::min(input.size(), file.size() + kStackMark.size())));
  const auto head = rest.take<StackHead>();
  const std::filesystem::path path = fresh_folder("module") / "module";
  write_file(path, file);
  struct stat status{};
  stat(path.c_str(), &status);

  unwind::Modules modules;
  const OnlyStack memory(rest.rest());
  unwind::AddressSpace space(getpid(), modules, memory);
  space.map({kModuleStart, kModuleStart + file.size(), 0, status.st_dev, status.st_ino, path});
  unwind::Snapshot snapshot{unwind::Registers::of_blocked(kModuleStart + head.pc, kStackStart),
                            rest.rest().substr(0, head.copied_bytes), head.copied_bytes == 0};
  if (head.frame_pointer != 0)
    snapshot.registers.set(unwind::kFramePointer, kStackStart + head.frame_pointer);

  unwind::Unwinder unwinder;
  const unwind::Stack first = unwinder.unwind(snapshot, space);
  require(!first.is_whole || !first.frames.empty());
  for (const unwind::Frame& frame : first.frames) require(frame.function <= frame.address);
  require(unwinder.unwind(snapshot, space).frames.empty() == first.frames.empty());
  return first.is_whole;
}

// A root at 0x100 calls a function at 0x120 whose frame grows. That one calls itself, and a leaf at
// 0x140 that has no table.
std::string small_module() {
  using namespace std::string_literals;
  std::string bytes(0x300, '\0');
  const auto put = [&](size_t at, std::string_view part) { bytes.replace(at, part.size(), part); };
#if defined(__x86_64__)
  constexpr uint16_t kMachine = EM_X86_64;
  put(0x10b, "\xe8\x10\0\0\0"s);
  put(0x120, "\x55\x48\x89\xe5\x48\x29\xc4\x0f\x1f\x40\0\xe8\x10\0\0\0"s);
  put(0x130, "\xe8\xeb\xff\xff\xff\xc9\xc3");
  put(0x140, "\x48\x83\xec\x10\x74\x01\x90\x90\x48\x83\xc4\x10\xc3"s);
  constexpr char kReturnColumn = 16;
#else
  constexpr uint16_t kMachine = EM_AARCH64;
  put(0x10c, trace::bytes_of(0x94000005));
  put(0x120,
      trace::bytes_of(std::array<uint32_t, 4>{0xa9bf7bfd, 0x910003fd, 0xcb2063ff, 0x94000005}));
  put(0x130, trace::bytes_of(0x97fffffc));
  put(0x148, trace::bytes_of(std::array<uint32_t, 3>{0xf9400bfe, 0x910063ff, 0xd65f03c0}));
  constexpr char kReturnColumn = 30;
#endif
  put(0, trace::bytes_of(Elf64_Ehdr{{ELFMAG0, 'E', 'L', 'F', ELFCLASS64, ELFDATA2LSB, EV_CURRENT},
                                    ET_DYN,
                                    kMachine,
                                    EV_CURRENT,
                                    0,
                                    sizeof(Elf64_Ehdr),
                                    0,
                                    0,
                                    sizeof(Elf64_Ehdr),
                                    sizeof(Elf64_Phdr),
                                    2,
                                    0,
                                    0,
                                    0}));
  put(sizeof(Elf64_Ehdr),
      trace::bytes_of(std::array{Elf64_Phdr{PT_LOAD, PF_R | PF_X, 0, 0, 0, 0x300, 0x300, 1},
                                 Elf64_Phdr{PT_GNU_EH_FRAME, PF_R, 0x180, 0x180, 0, 28, 28, 1}}));
  put(0x180,
      trace::bytes_of(std::array<int32_t, 7>{0x3b030301, 0x200, 2, -0x80, 0xa0, -0x60, 0xe0}));
  const char pointer = unwind::kFramePointer;
  put(0x200, "\x1c\0\0\0\0\0\0\0\1zR\0\1\x78"s + kReturnColumn + "\1\3\x0c" + pointer + '\x10' +
                 static_cast<char>(0x80 | kReturnColumn) + '\1' +
                 static_cast<char>(0x80 | pointer) + '\2');
  put(0x220, trace::bytes_of(std::array{0x3c, 0x24, 0x100, 0x20}));
  put(0x231, "\7"s + kReturnColumn);
  put(0x260, trace::bytes_of(std::array{0x3c, 0x64, 0x120, 0x20}));
  // The same rule again, as an expression.
  put(0x271, "\x0a\x41\x0b\x41\x0f\4"s + static_cast<char>(0x70 + pointer) + "\x08\x38\x22");
  return bytes;
}

}  // namespace

void parse_stack(std::string_view input) { unwind_input(input); }

Seeds stack_seeds() {
  std::array<uint64_t, 10> words{};
  words[2] = kModuleStart + 0x130;
  words[6] = kStackStart + 64;
  words[7] = kModuleStart + 0x130 + unwind::kUsualCall;
  words[9] = kModuleStart + 0x110;
  Seeds seeds;
  for (const StackHead head : {StackHead{0x148, 48, 80}, {0x148, 48, 32}, {0x148, 0, 0}}) {
    seeds.push_back(small_module()
                        .append(kStackMark)
                        .append(trace::bytes_of(head))
                        .append(trace::bytes_of(words)));
    require(unwind_input(seeds.back()));  // or its table would go unfuzzed
  }
  return seeds;
}

}  // namespace furrow::fuzz
