#include "sdk/device/attach.h"

namespace furrow::sdk::device {

void attach(void* /*hsa_api_table*/) {}

void detach() {}

}  // namespace furrow::sdk::device
