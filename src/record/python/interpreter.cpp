#include "record/python/interpreter.h"

namespace furrow::python {

std::unique_ptr<Interpreter> Interpreter::find(unwind::AddressSpace&, const unwind::Memory&,
                                               Places&, std::string&) {
  return nullptr;
}

const MixedStack& Interpreter::mix(uint32_t, const unwind::Stack&, bool) {
  static const MixedStack none;
  return none;
}

}  // namespace furrow::python
