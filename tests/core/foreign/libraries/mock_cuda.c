/* A stand-in for CUDA's runtime (with the macro RUNTIME) and for cuBLAS, as strict as a GPU where it matters:
 * its addresses cannot be read by the caller, it has 64 KB of memory, and a product takes 2 ms, which pass
 * only once somebody waits. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "plain_gemm.h"

struct buffer {
    size_t bytes;
    int unfinished_products;
    _Alignas(8) char entries[];
};

static struct buffer* buffer_at(const void* address) { return (struct buffer*)~(uintptr_t)address; }

#ifdef RUNTIME

enum { kSlots = 8, kMemory = 64 * 1024 };
static struct buffer* slots[kSlots];
static size_t used;

int cudaGetDeviceCount(int* count) { return (*count = !getenv("MOCK_NO_GPU")) ? 0 : 100; }
int cudaGetDeviceProperties(char* name, int device) { return strcpy(name, "a mock GPU"), device; }
const char* cudaGetErrorString(int status) { return status == 100 ? "no device is detected" : "unknown"; }

int cudaDeviceSynchronize(void) {
    for (int i = 0; i < kSlots; ++i)
        for (; slots[i] && slots[i]->unfinished_products > 0; --slots[i]->unfinished_products) usleep(2000);
    return 0;
}

int cudaMalloc(void** address, size_t bytes) {
    for (int i = 0; i < kSlots && used + bytes <= kMemory; ++i) {
        if (slots[i]) continue;
        slots[i] = calloc(1, sizeof(struct buffer) + bytes);
        used += slots[i]->bytes = bytes;
        *address = buffer_at(slots[i]);
        return 0;
    }
    return 2;
}

int cudaFree(void* address) {
    for (int i = 0; i < kSlots; ++i) {
        if (slots[i] != buffer_at(address)) continue;
        used -= slots[i]->bytes;
        free(slots[i]);
        slots[i] = NULL;
        return 0;
    }
    abort();
}

int cudaMemcpy(void* to, const void* from, size_t bytes, int kind) {
    cudaDeviceSynchronize();
    if ((kind != 1 && kind != 2) || bytes > buffer_at(kind == 1 ? to : from)->bytes) return 1;
    memcpy(kind == 1 ? buffer_at(to)->entries : to, kind == 2 ? buffer_at(from)->entries : from, bytes);
    return 0;
}

#else

static int math_mode = 3; /* TF32, until it is told otherwise */

int cublasCreate_v2(void** handle) { return *handle = &math_mode, 0; }
int cublasSetMathMode(int* handle, int mode) { return *handle = mode, 0; }
int cublasGetProperty(int which, int* value) { return *value = which == 0 ? 13 : 1, 0; }

static int gemm(int bytes, int transposed, int n, const void* a, const void* b, void* c) {
    char* product = buffer_at(c)->entries;
    plain_gemm(bytes, transposed, n, buffer_at(a)->entries, buffer_at(b)->entries, product);
    for (int i = 0; bytes == 4 && math_mode == 3 && i < n * n; ++i)
        put(4, product, i, get(4, product, i) * 0.9995);
    ++buffer_at(c)->unfinished_products;
    return 0;
}

#define GEMM(name, T)                                                                                        \
    int name(void* handle, int ta, int tb, int m, int n, int k, const T* alpha, const T* a, int lda,         \
             const T* b, int ldb, const T* beta, T c[], int ldc) {                                           \
        const int right = handle == &math_mode && ta == tb && m == n && k == n && *alpha == 1 && *beta == 0; \
        return right && lda == n && ldb == n && ldc == n ? gemm(sizeof(T), ta, n, a, b, c) : 7;              \
    }
GEMM(cublasSgemm_v2, float)
GEMM(cublasDgemm_v2, double)

int cublasGemmEx(void* handle, int ta, int tb, int m, int n, int k, const float* alpha, const void* a,
                 int a_type, int lda, const void* b, int b_type, int ldb, const float* beta, void* c,
                 int c_type, int ldc, int compute, int algorithm) {
    const int right = handle == &math_mode && ta == tb && m == n && k == n && *alpha == 1 && *beta == 0;
    const int half = a_type == 2 && b_type == 2 && c_type == 2 && compute == 68 && algorithm == -1;
    return right && half && lda == n && ldb == n && ldc == n ? gemm(2, ta, n, a, b, c) : 7;
}

#endif
