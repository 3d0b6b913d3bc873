// The memory of a process with one Python thread, in any layout, and a reader of it.
#pragma once

#include <algorithm>
#include <string>

#include "record/python/binary.h"
#include "record/python/interpreter.h"
#include "record/python/threads.h"

namespace furrow::testing {

class MadeUpPython : public unwind::Memory {
 public:
  static constexpr uint64_t kBase = 0x10000;  // where `bytes` are, starting with `_PyRuntime`
  static constexpr uint32_t kTid = 0x7fff0001;
  static constexpr uint64_t kLoop = 0x100;  // the evaluation loop, in `module`

  static python::Layout layout_of(int minor) {
    return *python::layout_of(minor, std::array<uint64_t, python::kPublishedWords>{});
  }

  explicit MadeUpPython(const python::Layout& its_layout) : layout(its_layout) {}

  size_t read(uint64_t address, std::span<char> buffer) const override {
    return address - kBase < bytes.size()
               ? bytes.copy(buffer.data(), buffer.size(), address - kBase)
               : 0;
  }

  void put(uint64_t address, auto value) {
    std::memcpy(&bytes[address - kBase], &value, sizeof value);
  }

  // The thread runs these functions, outermost first, each in a call of the loop of its own.
  void run(std::initializer_list<std::string_view> functions) {
    const uint64_t runtime = room(64), interpreter = room(96), thread = room(192);
    const uint64_t pthread = room(python::kTidInPthread + 8), type = room(32), type_name = room(16);
    put(runtime + layout.runtime.interpreters, interpreter);
    put(interpreter + layout.interpreter.threads, thread);
    put(thread + layout.thread.pthread, pthread);
    put(pthread + python::kTidInPthread, kTid);
    put(type + layout.object.type_name, type_name);
    put(type_name, std::to_array("code"));

    // The native stack grows down. Its last frame is the root's.
    const uint64_t stack = room(kNativeBytes * (functions.size() + 1));
    uint64_t cframe = stack + kNativeBytes * functions.size(), frame = 0;
    for (const std::string_view name : functions) {
      const uint64_t sp = cframe - kNativeBytes;
      native.frames.insert(native.frames.begin(), {&module, kLoop, kLoop, sp, cframe});
      if (layout.minor >= 12) {
        const uint64_t shim = sp + 32;
        put(shim + layout.frame.previous, std::exchange(frame, shim));
        put(shim + layout.frame.entry, uint8_t{3});
      }
      frame = frames.emplace_back(add_frame(add_code(type, name), frame));
      put(sp + layout.cframe.frame, frame);
      put(sp + layout.cframe.previous, std::exchange(cframe, sp));
    }
    if (layout.thread.frame != 0) put(thread + layout.thread.frame, frame);
    if (layout.thread.cframe != 0) put(thread + layout.thread.cframe, cframe);
    native.is_whole = true;
  }

  [[nodiscard]] std::unique_ptr<python::Interpreter> reader(python::Places& places) const {
    python::Binary binary = {kBase, layout, {}, {0, UINT64_MAX}};
    binary.parts.add({kLoop, 16}, python::Part::kLoop);
    return std::make_unique<python::Interpreter>(module, 0, binary, *this, places);
  }

  const python::Layout layout;
  const unwind::Module module{"python", {}};
  std::string bytes;
  unwind::Stack native;
  std::vector<uint64_t> frames, names;  // outermost first

 private:
  static constexpr uint64_t kNativeBytes = 128;

  uint64_t room(uint64_t size) {
    bytes.resize(bytes.size() + size);
    return kBase + bytes.size() - size;
  }

  uint64_t add_bytes(std::string_view contents, uint64_t header) {
    const uint64_t object = room(header + (contents.size() + 8) / 8 * 8);
    put(object + layout.object.size, contents.size());
    std::ranges::copy(contents, &bytes[object + header - kBase]);
    return object;
  }

  uint64_t add_text(std::string_view ascii) {
    const uint64_t text = add_bytes(ascii, layout.text.ascii);
    put(text + layout.text.state, 0b11001 << layout.text.kind_bit);
    return text;
  }

  uint64_t add_code(uint64_t type, std::string_view name) {
    const uint64_t code = room(208);
    put(code + layout.object.type, type);
    put(code + layout.code.first_line, 7);
    put(code + layout.code.name, names.emplace_back(add_text(name)));
    put(code + layout.code.file, add_text("/made/up.py"));
    put(code + layout.code.lines, add_bytes({"\x80\x00", 2}, layout.object.bytes));
    if (layout.minor >= 11)
      put(code + layout.object.size, 8);
    else
      put(code + layout.code.bytecode, add_bytes("bytecode", layout.object.bytes));
    return code;
  }

  uint64_t add_frame(uint64_t code, uint64_t previous) {
    const uint64_t frame = room(112);
    put(frame + layout.frame.code, code);
    put(frame + layout.frame.previous, previous);
    if (layout.minor >= 11) put(frame + layout.frame.instruction, code + layout.code.bytecode);
    if (layout.frame.stack_top != 0) put(frame + layout.frame.stack_top, -1);
    if (layout.minor == 11) put(frame + layout.frame.entry, true);
    return frame;
  }
};

}  // namespace furrow::testing
