#pragma once

#include "sources/openmp/ompt.h"

namespace furrow::openmp {

class Subscriber {
 public:
  explicit Subscriber(ompt::SetCallback set_callback) : set_callback_(set_callback) {}

  template <typename... Parameters>
  void operator()(ompt::Event event, void (*callback)(Parameters...)) const {
    set_callback_(event, reinterpret_cast<ompt::Function>(callback));
  }

 private:
  ompt::SetCallback set_callback_;
};

void subscribe_to_regions(const Subscriber& subscribe);
void subscribe_to_tasks(const Subscriber& subscribe);
void subscribe_to_mutexes(const Subscriber& subscribe);

}  // namespace furrow::openmp
