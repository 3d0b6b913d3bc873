// Waits for the GPU as it is opened and as it is closed, when the loader's lock is held.
#include "hsa_session.h"

namespace {

[[gnu::constructor, gnu::destructor]] void work() {
  Session session;
  const Queue queue(session.gpu);
  queue.dispatch(session.busy, session.arguments(kMs));
  queue.drain();
  queue.destroy();
  session.close();
  std::puts("worked");
}

}  // namespace
