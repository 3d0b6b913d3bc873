#pragma once

namespace furrow::recorder {

// Lets the sampler read this process, where Yama would not. After an exec it leaves things as they
// are, since the process may have named a tracer of its own. It needs a session.
void allow_sampler();

}  // namespace furrow::recorder
