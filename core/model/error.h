#pragma once

#include <stdexcept>

namespace floplab {

// Bad usage, bad input, or a file that cannot be read or written. The message is a sentence for the user.
struct Error : std::runtime_error {
    using std::runtime_error::runtime_error;
};

}  // namespace floplab
