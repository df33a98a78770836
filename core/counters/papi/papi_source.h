#pragma once

#include "core/counters/source.h"

namespace floplab {

Source& papi_source();

}  // namespace floplab
