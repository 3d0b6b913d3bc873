// AMD's roctracer listens to ROCTx by handing libroctx64 a callback. Furrow takes that library's
// place, so it passes the calls on.
#pragma once

#include <cstdint>

namespace furrow::roctx {

enum class RoctracerCall : uint8_t { kMark, kPush, kPop, kStart, kStop };

void tell_roctracer(RoctracerCall call, const char* message = nullptr, uint64_t id = 0);

}  // namespace furrow::roctx
