/* A program's own profiler. With LOOK_UP it finds CUPTI by dlsym, and otherwise it is linked. */
#include <cupti.h>
#include <dlfcn.h>

#if defined(LOOK_UP)
#define CUPTI(name) ((__typeof__(&name))dlsym(dlopen(LOOK_UP, RTLD_NOW), #name))
#else
#define CUPTI(name) name
#endif

static int launches;

static void count(void* data, CUpti_CallbackDomain domain, CUpti_CallbackId id, const void* call) {
  launches += ((const CUpti_CallbackData*)call)->callbackSite == CUPTI_API_ENTER;
}

int start_profiler(void) {
  CUpti_SubscriberHandle subscriber;
  const CUptiResult result = CUPTI(cuptiSubscribe)(&subscriber, count, NULL);
  if (result != CUPTI_SUCCESS) return result;
  return CUPTI(cuptiEnableCallback)(1, subscriber, CUPTI_CB_DOMAIN_RUNTIME_API,
                                    CUPTI_RUNTIME_TRACE_CBID_cudaLaunchKernel_v7000);
}

int count_launches(void) { return launches; }
