// What the runtime may ask for and the simulation does not have.
#include <hsakmt.h>

#define BED_ANSWER(status, name, ...) \
  HSAKMT_STATUS hsaKmt##name(__VA_ARGS__) { return HSAKMT_STATUS_##status; }

// Settings for GPU code, of which none runs.
BED_ANSWER(SUCCESS, SetTrapHandler, HSAuint32, void*, HSAuint64, void*, HSAuint64)
BED_ANSWER(SUCCESS, SetMemoryPolicy, HSAuint32, HSAuint32, HSAuint32, void*, HSAuint64)
BED_ANSWER(SUCCESS, SetQueueCUMask, HSA_QUEUEID, HSAuint32, HSAuint32*)

// Debuggers, cooperative queues, migrating memory, and memory shared with other processes.
BED_ANSWER(NOT_SUPPORTED, RuntimeEnable, void*, bool)
BED_ANSWER(NOT_SUPPORTED, RuntimeDisable)
BED_ANSWER(NOT_SUPPORTED, AllocQueueGWS, HSA_QUEUEID, HSAuint32, HSAuint32*)
BED_ANSWER(NOT_SUPPORTED, SetXNACKMode, HSAint32)
BED_ANSWER(NOT_SUPPORTED, SVMSetAttr, void*, HSAuint64, unsigned, HSA_SVM_ATTRIBUTE*)
BED_ANSWER(NOT_SUPPORTED, SVMGetAttr, void*, HSAuint64, unsigned, HSA_SVM_ATTRIBUTE*)
BED_ANSWER(NOT_SUPPORTED, ShareMemory, void*, HSAuint64, HsaSharedMemoryHandle*)
BED_ANSWER(NOT_SUPPORTED, RegisterSharedHandle, const HsaSharedMemoryHandle*, void**, HSAuint64*)
BED_ANSWER(NOT_SUPPORTED, RegisterSharedHandleToNodes, const HsaSharedMemoryHandle*, void**,
           HSAuint64*, HSAuint64, HSAuint32*)
BED_ANSWER(NOT_SUPPORTED, RegisterGraphicsHandleToNodes, HSAuint64, HsaGraphicsResourceInfo*,
           HSAuint64, HSAuint32*)
