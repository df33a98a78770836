// Whether a library multiplied rightly, in time that grows with n² and without a further matrix.
#pragma once

#include <string>

#include "core/foreign/matrix.h"

namespace floplab {

// How far an entry of a product of matrices without negative entries may be off, as a share of its value.
double product_tolerance(Precision precision, std::uint64_t n, bool tf32 = false);

// How `product` differs from our own left times right; empty if it is within the tolerance.
std::string check_product(const Matrix& left, const Matrix& right, const Matrix& product, double tolerance);

struct Asymmetry {
    double sum = 0;     // of |D - transposed C|
    std::string wrong;  // the first pair of entries that cannot both be within the tolerance
};

Asymmetry compare_transposed(const Matrix& c, const Matrix& d, double tolerance);

}  // namespace floplab
