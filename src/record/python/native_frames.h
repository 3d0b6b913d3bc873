// What a native frame is to the interpreter.
#pragma once

#include "record/python/binary.h"
#include "record/unwind/unwinder.h"

namespace furrow::python {

enum class Owner : uint8_t { kInterpreter, kCLibrary, kLoader, kOther };

struct NativeFrame {
  const unwind::Frame* frame = nullptr;
  Owner owner = Owner::kOther;
  Part part = Part::kPlumbing;
};

class NativeFrames {
 public:
  // The module is only compared with those of frames.
  NativeFrames(const unwind::Module* module, Binary binary)
      : module_(module), binary_(std::move(binary)) {}

  // Outermost first, and valid until the next call.
  std::span<const NativeFrame> of(const unwind::Stack& stack);

 private:
  NativeFrame classify(const unwind::Frame& frame);

  const unwind::Module* module_;
  Binary binary_;
  // Before glibc 2.34 it is two files.
  std::vector<std::pair<const unwind::Module*, Parts>> c_library_;
  std::vector<NativeFrame> frames_;
};

}  // namespace furrow::python
