/* With no argument it makes NVTX's calls as NCCL does. Given a real libnccl, it calls that, with no
   communicator and so with no need of a GPU. */
#include <dlfcn.h>
#include <nvtx3/nvToolsExtPayload.h>
#include <stddef.h>

struct Reduction {
  uint64_t communicator;
  size_t bytes;
  int root;
  int operation;
};

static void pretend(void) {
  enum { kId = NVTX_PAYLOAD_SCHEMA_ID_STATIC_START + 8 };
  static const nvtxPayloadSchemaEntry_t entries[] = {
      {0, NVTX_PAYLOAD_ENTRY_TYPE_UINT64, "NCCL communicator ID"},
      {0, NVTX_PAYLOAD_ENTRY_TYPE_SIZE, "Message size [bytes]",
       .offset = offsetof(struct Reduction, bytes)},
      {0, NVTX_PAYLOAD_ENTRY_TYPE_INT, "Root", .offset = offsetof(struct Reduction, root)},
      {0, kId + 1, "Reduction operation", .offset = offsetof(struct Reduction, operation)}};
  const nvtxPayloadSchemaAttr_t schema = {.fieldMask = NVTX_PAYLOAD_SCHEMA_ATTR_FIELD_ENTRIES |
                                                       NVTX_PAYLOAD_SCHEMA_ATTR_FIELD_NUM_ENTRIES |
                                                       NVTX_PAYLOAD_SCHEMA_ATTR_FIELD_SCHEMA_ID,
                                          .entries = entries,
                                          .numEntries = 4,
                                          .schemaId = kId};
  nvtxDomainHandle_t domain = nvtxDomainCreateA("NCCL");
  nvtxPayloadSchemaRegister(domain, &schema);

  nvtxEventAttributes_t range = {NVTX_VERSION, sizeof range,
                                 .messageType = NVTX_MESSAGE_TYPE_REGISTERED};
  range.message.registered = nvtxDomainRegisterStringA(domain, "ncclGroupStart");
  nvtxDomainRangePushEx(domain, &range);
  nvtxDomainRangePop(domain);

  const struct Reduction reduction = {0, 4000, -1, 2};
  range.message.registered = nvtxDomainRegisterStringA(domain, "ncclReduce");
  NVTX_PAYLOAD_EVTATTR_SET(&range, kId, &reduction, sizeof reduction);
  nvtxDomainRangePushEx(domain, &range);
  nvtxDomainRangePop(domain);
}

static void call(void* library) {
  enum { kFloat = 7, kMax = 2 };
  int (*start_group)(void) = dlsym(library, "ncclGroupStart");
  int (*reduce)(void*, void*, size_t, int, int, int, void*, void*) = dlsym(library, "ncclReduce");
  start_group();
  reduce(NULL, NULL, 1000, kFloat, kMax, -1, NULL, NULL);
}

int main(int argc, char** argv) {
  nvtxRangePushA("exchange");
  argc > 1 ? call(dlopen(argv[1], RTLD_LAZY)) : pretend();
  nvtxRangePop();
}
