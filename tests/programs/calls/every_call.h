/* What the stand-in runtime, its caller and the tool share. Each includes operations.h, which
 * tests/support/every_call.py makes, and prints a line for each call: a word, the operation's name
 * and the bytes of some values. */
#pragma once

#include <rocprofiler-sdk/callback_tracing.h>
#include <stdio.h>
#include <string.h>

static inline void show_bytes(const volatile void* value, size_t size) {
  putchar(' ');
  for (size_t at = 0; at < size; ++at) printf("%02x", ((const volatile unsigned char*)value)[at]);
}

/* Bytes that differ from one value to the next, and never make a NaN. */
static inline void fill_bytes(void* value, size_t size) {
  static uint64_t state = (uint64_t)sizeof __BASE_FILE__;
  for (size_t at = 0; at < size; ++at) {
    state = state * 6364136223846793005U + 1442695040888963407U;
    const unsigned char byte = (unsigned char)(state >> 56);
    ((unsigned char*)value)[at] = (byte & 0x7f) == 0x7f ? 1 : byte;
  }
}

static inline void fill_bool(void* value, size_t size) { memset(value, 1, size); }

static inline void fill_text(void* value, size_t size) {
  static size_t count = 0;
  const char* text = &"a text that starts somewhere else each time"[count++ % 40];
  memcpy(value, &text, size);
}

#define FILL(value)                                                                         \
  _Generic((value), bool: fill_bool, const char*: fill_text, default: fill_bytes)(&(value), \
                                                                                  sizeof(value));
#define SHOW(value) show_bytes(&(value), sizeof(value));
#define LINE(word, name, values) \
  printf(word " " #name);        \
  values putchar('\n');
