#pragma once

#include "model/openmp.h"

namespace furrow::openmp {

class Subscriber {
 public:
  explicit Subscriber(ompt_set_callback_t set_callback) : set_callback_(set_callback) {}

  template <typename... Parameters>
  void operator()(ompt_callbacks_t event, void (*callback)(Parameters...)) const {
    set_callback_(event, reinterpret_cast<ompt_callback_t>(callback));
  }

 private:
  ompt_set_callback_t set_callback_;
};

void subscribe_to_regions(const Subscriber& subscribe);
void subscribe_to_tasks(const Subscriber& subscribe);
void subscribe_to_mutexes(const Subscriber& subscribe);
void subscribe_to_devices(const Subscriber& subscribe);

}  // namespace furrow::openmp
