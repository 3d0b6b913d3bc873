/* One rank of a job on NCCL, as NVTX and the simulated GPU see it. Rank 1 comes late, so its
   kernels are the brief ones. */
#include <cuda_runtime_api.h>
#include <nvtx3/nvToolsExtPayload.h>
#include <stdlib.h>
#include <unistd.h>

/* On the simulated GPU, a "busy" kernel lasts as long as its argument says. */
void ncclDevKernel_AllReduce_busy(uint64_t ns) { (void)ns; }

static void load(void) { usleep(20000); }

int main(void) {
  enum { kId = NVTX_PAYLOAD_SCHEMA_ID_STATIC_START + 1 };
  static const nvtxPayloadSchemaEntry_t entries[] = {
      {0, NVTX_PAYLOAD_ENTRY_TYPE_UINT64, "NCCL communicator ID"},
      {0, NVTX_PAYLOAD_ENTRY_TYPE_SIZE, "Message size [bytes]", .offset = 8}};
  const nvtxPayloadSchemaAttr_t schema = {.fieldMask = NVTX_PAYLOAD_SCHEMA_ATTR_FIELD_ENTRIES |
                                                       NVTX_PAYLOAD_SCHEMA_ATTR_FIELD_NUM_ENTRIES |
                                                       NVTX_PAYLOAD_SCHEMA_ATTR_FIELD_SCHEMA_ID,
                                          .entries = entries,
                                          .numEntries = 2,
                                          .schemaId = kId};
  nvtxDomainHandle_t domain = nvtxDomainCreateA("NCCL");
  nvtxPayloadSchemaRegister(domain, &schema);
  nvtxEventAttributes_t range = {NVTX_VERSION, sizeof range,
                                 .messageType = NVTX_MESSAGE_TYPE_REGISTERED};
  range.message.registered = nvtxDomainRegisterStringA(domain, "ncclAllReduce");
  const uint64_t payload[] = {0xfeedfacecafebeef, 4096};

  const int is_late = atoi(getenv("FURROW_RANK")) == 1;
  uint64_t ns = is_late ? 1000000 : 21000000;
  void* args[] = {&ns};
  const dim3 one = {1, 1, 1};
  for (int step = 0; step < 20; ++step) {
    if (is_late) load();
    NVTX_PAYLOAD_EVTATTR_SET(&range, kId, payload, sizeof payload);
    nvtxDomainRangePushEx(domain, &range);
    cudaLaunchKernel((void*)ncclDevKernel_AllReduce_busy, one, one, args, 0, NULL);
    nvtxDomainRangePop(domain);
    cudaDeviceSynchronize();
  }
}
