/* Copying and filling host memory. */
#include "device/move.h"

#include "base/os.h"

#ifdef __SSE2__
#include <emmintrin.h>

/* Staging a large array is bound by memory, and memcpy sees only one slot's worth, so it goes through the cache. Stores
 * that bypass it, with reads fetched a page ahead, are a fifth faster. */
static void copy_cold(char *to, const char *from, size_t length) {
    enum { LINE = 64, AHEAD = 4096 };
    size_t done = MIN(-(uintptr_t)to % LINE, length);
    memcpy(to, from, done);
    for (; done + LINE <= length; done += LINE) {
        _mm_prefetch(from + MIN(done + AHEAD, length - 1), _MM_HINT_T1);
        for (size_t i = done; i < done + LINE; i += sizeof(__m128i))
            _mm_stream_si128((__m128i *)(to + i), _mm_loadu_si128((const __m128i *)(from + i)));
    }
    memcpy(to + done, from + done, length - done);
}

static void end_cold_copies(void) { _mm_sfence(); }
#else
#define copy_cold memcpy
static void end_cold_copies(void) {}
#endif

void copy_here(char *to, int64_t to_pitch, const char *from, int64_t from_pitch, int64_t length, int64_t rows,
               bool is_cold) {
    is_cold &= length >= KIB && length * rows > 16 * KIB;
    for (int64_t row = 0; row < rows; row++, to += to_pitch, from += from_pitch)
        if (is_cold)
            copy_cold(to, from, (size_t)length);
        else
            memcpy(to, from, (size_t)length);
    if (is_cold) end_cold_copies();
}

/* Threads draw pieces of the rows, taken as if they lay end to end. */
typedef struct host_job {
    char *to;
    const char *from;
    int64_t to_pitch, from_pitch, length, bytes;
    int64_t element_size; /* of a fill; else 0 */
    int64_t piece;
    _Atomic int64_t next;
} host_job;

static void do_pieces(void *user) {
    host_job *j = user;
    for (int64_t at; (at = atomic_fetch_add(&j->next, j->piece)) < j->bytes;)
        for (int64_t end = MIN(at + j->piece, j->bytes), part; at < end; at += part) {
            int64_t row = at / j->length, within = at % j->length;
            char *to = j->to + row * j->to_pitch + within;
            part = MIN(j->length - within, end - at);
            if (j->element_size)
                fill_with(to, (size_t)part, j->from, (size_t)j->element_size);
            else
                copy_here(to, 0, j->from + row * j->from_pitch + within, 0, part, 1, j->bytes > CACHE_BYTES);
        }
}

/* A large piece is a huge page, which only one thread can fault in. */
static void run_job(host_job *j) {
    int64_t piece = CLAMP(j->bytes / (4LL * os_cores()), SMALLEST_USEFUL_BYTES, 2 * MIB);
    j->piece = (int64_t)round_up((uint64_t)piece, (uint64_t)(j->element_size ? j->element_size : 4 * KIB));
    pool_fan_out(do_pieces, j, (unsigned)MIN(j->bytes / (2 * SMALLEST_USEFUL_BYTES), os_cores()));
}

// NOLINTNEXTLINE(readability-non-const-parameter): it misses the initialiser
void copy_on_host(char *to, int64_t to_pitch, const char *from, int64_t from_pitch, int64_t length, int64_t rows) {
    run_job(&(host_job){to, from, to_pitch, from_pitch, length, .bytes = length * rows});
}

// NOLINTNEXTLINE(readability-non-const-parameter): likewise
void fill_on_host(char *to, int64_t pitch, int64_t length, int64_t rows, const void *element, int64_t element_size) {
    run_job(&(host_job){to, element, pitch, 0, length, length * rows, .element_size = element_size});
}
