/* A plain GEMM, column by column, with the one fault that the macro FAULT names. */
#include <signal.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "plain_gemm.h"

enum {
    NONE,
    CRASH,
    CRASH_AT_16,
    CRASH_ON_LOAD,
    HANG,
    HANG_FROM_16,
    EXIT,
    PRINT,
    NO_SYMBOLS,
    WIDE,
    WIDE_EXITS,
    WRONG_ENTRY,
    NO_RESULT,
    ZEROS,
    STALE,
    HALF
};

static const int fault = FAULT;

/* A sanitizer's handler would turn the signal into an exit code. */
static void crash(int number) {
    signal(number, SIG_DFL);
    raise(number);
}

static void write_pid_to(const char* variable) {
    FILE* note = getenv(variable) ? fopen(getenv(variable), "w") : NULL;
    if (note) fprintf(note, "%d\n", (int)getpid()), fclose(note);
}

__attribute__((constructor)) static void on_load(void) {
    write_pid_to("LOADED_PID_FILE");
    if (fault == CRASH_ON_LOAD) crash(SIGILL);
    if (fault == PRINT) puts("{\"a banner\": true}");
}

static void hang(void) {
    write_pid_to("HUNG_PID_FILE");
    signal(SIGTERM, SIG_IGN);
    for (;;) pause();
}

static void gemm(int bytes, int transposed, int64_t size, const void* a, const void* b, void* c) {
    static int calls_at_16;
    const int64_t n = fault == WIDE || fault == WIDE_EXITS ? size : (int32_t)size;
    if (fault == CRASH || (fault == CRASH_AT_16 && n == 16)) crash(SIGSEGV);
    if (fault == HANG || (fault == HANG_FROM_16 && n >= 16)) hang();
    if (fault == EXIT || (fault == WIDE_EXITS && n < 0)) puts("no licence"), exit(0);
    if (fault == PRINT) printf("multiplying\n{"), fflush(stdout);
    if (fault == NO_RESULT || (fault == STALE && n == 16 && ++calls_at_16 > 2)) return;
    plain_gemm(bytes, transposed, n, a, b, c);
    for (int64_t i = 0; fault == ZEROS && i < n * n; ++i) put(bytes, c, i, 0);
    /* The same entry in C and in D, so that the two still agree. */
    const int64_t place = transposed ? 2 * n + 5 : 5 * n + 2;
    if (fault == WRONG_ENTRY && n > 5) put(bytes, c, place, get(bytes, c, place) * 1.25);
}

#define CBLAS(name, T)                                                                                      \
    void name(int order, int ta, int tb, int64_t m, int n, int k, T alpha, const T* a, int lda, const T* b, \
              int ldb, T beta, T c[], int ldc) {                                                            \
        if (order != 102 || ta != tb || k != n || alpha != 1 || beta != 0 || lda < n || ldb < n || ldc < n) \
            abort();                                                                                        \
        gemm(sizeof(T), ta == 112, m, a, b, c);                                                             \
    }
#define FORTRAN(name, bytes)                                                                                 \
    void name(const char* ta, const char* tb, const int64_t* m, const int* n, const int* k,                  \
              const void* alpha, const void* a, const int* lda, const void* b, const int* ldb,               \
              const void* beta, void* c) {                                                                   \
        if (*ta != *tb || *k != *n || get(bytes, alpha, 0) != 1 || get(bytes, beta, 0) != 0 || *lda != *ldb) \
            abort();                                                                                         \
        gemm(bytes, *ta == 'T', *m, a, b, c);                                                                \
    }

/* The preprocessor cannot see an enumeration, so the two faults that change the symbols are spelt out. */
#define IS_NO_SYMBOLS 1
#define IS_HALF 2
#define PASTE(a, b) a##b
#define KIND(fault) PASTE(IS_, fault)

#if KIND(FAULT) != IS_NO_SYMBOLS
CBLAS(cblas_sgemm, float)
CBLAS(cblas_dgemm, double)
FORTRAN(sgemm_, 4)
FORTRAN(dgemm_, 8)
#endif
#if KIND(FAULT) == IS_HALF
FORTRAN(hgemm_, 2)
#endif
