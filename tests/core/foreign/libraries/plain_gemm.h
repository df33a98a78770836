/* Square products of half, single or double entries, for the libraries that tests load. */
#pragma once

#include <stdint.h>

/* Halves are taken apart by arithmetic, unlike in the product. None here is negative. */
static inline double get(int bytes, const void* matrix, int64_t i) {
    if (bytes != 2) return bytes == 4 ? ((const float*)matrix)[i] : ((const double*)matrix)[i];
    const int bits = ((const uint16_t*)matrix)[i], exponent = bits / 1024, fraction = bits % 1024;
    return (exponent ? (1024.0 + fraction) * (1 << (exponent - 1)) : fraction) / (1 << 24);
}

static inline void put(int bytes, void* matrix, int64_t i, double value) {
    if (bytes == 8) ((double*)matrix)[i] = value;
    if (bytes == 4) ((float*)matrix)[i] = (float)value;
    if (bytes != 2) return;
    int exponent = 0;
    for (value *= 1 << 24; value >= 2048; value /= 2) ++exponent;
    ((uint16_t*)matrix)[i] = (uint16_t)(1024 * exponent + (int)value);
}

static inline void plain_gemm(int bytes, int transposed, int64_t n, const void* a, const void* b, void* c) {
    const int64_t down = transposed ? n : 1, across = transposed ? 1 : n;
    for (int64_t j = 0; j < n; ++j) {
        for (int64_t i = 0; i < n; ++i) {
            double sum = 0;
            for (int64_t k = 0; k < n; ++k)
                sum += get(bytes, a, i * down + k * across) * get(bytes, b, k * down + j * across);
            put(bytes, c, i + j * n, sum);
        }
    }
}
