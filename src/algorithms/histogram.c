/* Histograms. The bins' edges are worked out here, in double, as the least number of the array's type in each bin. */
#include <float.h>
#include <math.h>

#include "algorithms/algorithm.h"
#include "api/inspect.h"

extern const char histogram_kernels[];

/* So many counts fit in every device's local memory, and are few beside a block's elements. */
enum { FEW_BINS = 2048, MOST_BINS = 1 << 30 };

typedef struct bins {
    uint32_t type;
    double low, high;
    uint64_t count;
    double least, past; /* an integer type holds [least, past) */
} bins;

static double edge_of(const bins *b, uint64_t index) {
    return index == b->count ? b->high : (double)index * ((b->high - b->low) / (double)b->count) + b->low;
}

static void store_edge(const bins *b, double edge, char *out) {
    uint64_t greatest = UINT64_MAX >> (64 - 8 * bytes_of_number(b->type) + is_signed_type(b->type));
    yoke_arg number = is_real_type(b->type) ? yoke_arg_real(edge)
                      : edge >= b->past     ? yoke_arg_uint(greatest)
                                            : yoke_arg_real(MAX(edge, b->least));
    convert_number(&number, b->type, out); /* a real that is too large becomes infinite */
}

/* Gives how many bins the type reaches. Those that lie below it are empty, because they start where the next does. */
static uint64_t store_edges(const bins *b, char *edges) {
    uint64_t size = bytes_of_number(b->type), reached = 0;
    bool is_real = is_real_type(b->type);
    if (b->high < b->least) return 0;
    for (; reached < b->count && ceil(edge_of(b, reached)) < b->past; reached++)
        store_edge(b, is_real ? edge_of(b, reached) : ceil(edge_of(b, reached)), edges + reached * size);
    store_edge(b, is_real ? b->high : floor(b->high), edges + reached * size);
    return reached;
}

static bins bins_of(algorithm *a) {
    bins b = {
        working_type(a->given.args[0].type), a->given.low, a->given.high, output_of(a, 0)->count, -INFINITY, INFINITY};
    if (!b.count || b.count > MOST_BINS)
        REFUSE(a, "a histogram has from 1 to %d bins, but the array for its counts has %" PRIu64, MOST_BINS, b.count);
    if (!(b.low < b.high && isfinite(b.high - b.low)))
        REFUSE(a, "a histogram's range must be finite and rise, but is from %g to %g", b.low, b.high);
    if (is_real_type(b.type)) return b;
    b.past = ldexp(1, 8 * (int)bytes_of_number(b.type) - is_signed_type(b.type));
    b.least = is_signed_type(b.type) ? -b.past : 0;
    return b;
}

void list_histogram(algorithm *a) {
    const yoke_arg *numbers = &a->given.args[0];
    yoke_arg counts = *output_of(a, 0);
    bins b = bins_of(a);
    uint64_t size = bytes_of_number(b.type);
    writer w = {.arena = &a->arena};
    write_format(&w, "typedef %s T;\ntypedef %s V;\ntypedef %s R;\n", name_of_number(numbers->type),
                 name_of_number(b.type), unsigned_of(counts.element_size));
    write_format(&w, "typedef %s DISTANCE;\ntypedef %s GUESS;\n",
                 is_real_type(b.type) ? "V" : unsigned_of(MAX(size, 4)), b.type == YOKE_F64 ? "double" : "float");
    write_format(&w, "#define FEW_BINS %d\n#define ADD_TO %s\n", FEW_BINS,
                 counts.element_size == 8 ? "atom_add" : "atomic_add");
    if (counts.element_size == 8) write_text(&w, "#pragma OPENCL EXTENSION cl_khr_int64_base_atomics : enable\n");
    use_program(a, &w, (const char *[]){histogram_kernels, NULL});

    yoke_arg edges = new_workspace(a, b.count + 1, size);
    char *table =
        a->workspace ? a->workspace : yoke_array_view((yoke_array *)edges.as.data, 0, edges.count, YOKE_WRITE);
    if (!table) arena_escape(&a->arena);
    uint64_t reached = store_edges(&b, table);
    double scale = MIN((double)b.count / (b.high - b.low), b.type == YOKE_F64 ? DBL_MAX : FLT_MAX);
    double offset = is_real_type(b.type) || !reached ? 0 : MIN((MAX(ceil(b.low), b.least) - b.low) * scale, MOST_BINS);
    add_launch(a, (algorithm_launch){"clear_counts", b.count, 0, YOKE_ARGS(counts)});
    if (!reached) return;
    a->main = 1;
    add_launch(a, (algorithm_launch){reached <= FEW_BINS ? "count_in_few_bins" : "count_in_many_bins",
                                     divide_up(a->count, BLOCK) * GROUP, GROUP,
                                     YOKE_ARGS(*numbers, a->count, edges, scale, offset, reached - 1, counts), true});
}
