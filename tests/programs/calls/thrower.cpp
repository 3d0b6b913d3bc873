// Leaves a traced call by an exception, and then makes others.
#include <hsa/hsa.h>

#include <cstdio>
#include <stdexcept>

int main() {
  hsa_init();
  try {
    hsa_iterate_agents(
        [](hsa_agent_t, void*) -> hsa_status_t { throw std::runtime_error("thrown"); }, nullptr);
  } catch (const std::exception& error) {
    std::puts(error.what());
  }
  hsa_signal_t signal{};
  hsa_signal_create(0, 0, nullptr, &signal);
  return hsa_shut_down();
}
