/* The NVTX back end of furrow/instrumentation.h. */
#include <nvtx3/nvToolsExt.h>
#include <string.h>

FURROW_INLINE nvtxEventAttributes_t furrow_attributes(const char* name) {
  nvtxEventAttributes_t attributes;
  memset(&attributes, 0, sizeof attributes);
  attributes.version = NVTX_VERSION;
  attributes.size = sizeof attributes;
  attributes.messageType = NVTX_MESSAGE_TYPE_ASCII;
  attributes.message.ascii = name;
  return attributes;
}

FURROW_INLINE void furrow_begin(const char* name, int id, int is_sub_range) {
  /* Sub-ranges get pale colours, so that they stand out from their ranges. */
  static const uint32_t palettes[2][8] = {{0xff2f6fb5, 0xffd9772b, 0xff3a9a50, 0xffc2403c,
                                           0xff8256b0, 0xff1f9aa0, 0xffb8961e, 0xffb8508c},
                                          {0xffa8c6e8, 0xfff4c9a4, 0xffaddcb7, 0xffedb1ae,
                                           0xffcdb9e3, 0xffa3dde0, 0xffe8d894, 0xffe8b7d3}};
  nvtxEventAttributes_t attributes = furrow_attributes(name);
  attributes.colorType = NVTX_COLOR_ARGB;
  attributes.color = palettes[is_sub_range][id & 7];
  nvtxRangePushEx(&attributes);
}

FURROW_INLINE void furrow_end(void) { nvtxRangePop(); }

FURROW_INLINE void furrow_mark(const char* name) { nvtxMarkA(name); }

FURROW_INLINE void furrow_counter(const char* name, double value) {
  nvtxEventAttributes_t attributes = furrow_attributes(name);
  attributes.payloadType = NVTX_PAYLOAD_TYPE_DOUBLE;
  attributes.payload.dValue = value;
  nvtxMarkEx(&attributes);
}
