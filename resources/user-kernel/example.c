/* The dot product of two vectors of n doubles. floplab_kernel.h says how to build and run it. */
#include <stdlib.h>

#include "floplab_kernel.h"

static double *x, *y, result;

void floplab_setup(size_t n) {
    x = malloc(n * sizeof *x);
    y = malloc(n * sizeof *y);
    if (n > 0 && (!x || !y)) abort();
    for (size_t i = 0; i < n; ++i) {
        x[i] = 0.5;
        y[i] = 4;
    }
}

void floplab_run(size_t n) {
    double sum = 0;
    for (size_t i = 0; i < n; ++i) sum += x[i] * y[i];
    result = sum;
}

const char* floplab_check(size_t n) { return result == 2.0 * n ? NULL : "the sum is not 2n"; }

void floplab_cleanup(size_t n) {
    (void)n;
    free(x);
    free(y);
}

/* A compiler may fuse each pair into an FMA; the FLOPs are the same. */
void floplab_expected(size_t n, struct floplab_counts* counts) {
    counts->multiplies = n;
    counts->adds = n;
}
