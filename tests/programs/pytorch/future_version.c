// Stands for a PyTorch whose layouts Furrow cannot know.
#include <stdint.h>
#include <stdlib.h>

uint64_t aoti_torch_abi_version(void) { return (uint64_t)3 << 56 | (uint64_t)1 << 48; }

void add_callback(void) __asm__("_ZN2at17addGlobalCallbackENS_22RecordFunctionCallbackE");
void add_callback(void) { abort(); }
