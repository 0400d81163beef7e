"""Kernels that once got a wrong answer or moved far more than they need, and some that easily could."""

from __future__ import annotations

from case import ONE_SIM, THREE_SIMS, Array, Case, Launch

ITEMS = 1024


def case(name: str, words: int, body: str, moves: float | None = None, local: int = 0) -> Case:
    """The kernel has the arrays a0 and a1, each of `words` for an item. It may move `moves` times one of them."""
    body = f"    int i = get_global_id(0), n = get_global_size(0);\n    {body.strip()}"
    arrays = [Array(ITEMS * words), Array(ITEMS * words)]
    launches = [Launch([ITEMS], [local] if local else (), devices=devices) for devices in (THREE_SIMS, ONE_SIM)]
    kind = "grouped" if local else "free"
    return Case(name, body, arrays, launches, kind, most_bytes=moves and int(moves * 4 * ITEMS * words))


WRONG = [
    case("bound_beyond_the_counters_type", 400, """
    int c = 0, end = (i & 15) + 250;
    for (uchar k = 0; k != end; k++) {
        if (c >= 400) break;
        a0[i * 400 + c++] = 1;
    }"""),
    case("product_beyond_128_bits", 16, """
    ulong x = (i + 0x4000000000000001UL) * (i + 0x4000000000000003UL);
    a0[i] = a1[x & 1023];"""),
    case("product_in_a_guard", 4, """
    ulong at = i + (i + 0x8000000000000000UL) * (i % 2 + 0x7FFFFFFFFFFFFFFFUL);
    if (at < 4096) a0[i] = a1[at];"""),
    case("mask_of_one_value_in_two_spellings", 4, """
    uint x = i > 5 ? 0xFFFFFFFFu : ~0u;
    a0[i] = a1[(x & 3u) + i];"""),
    case("half_of_a_clamped_real", 1, "a0[i] = a1[(int)ceil(clamp((float)i, 7.0f, 900.5f) / 2.0f)];"),
    case("gap_between_merged_stores", 4, """
    a0[a1[i] & 15] = 1;
    a0[3 * n + (a1[i] & 15)] = 1;"""),
]  # fmt: skip

WASTEFUL = [
    case("do_while", 8, "int k = 0; do a0[8 * i + k] = 1; while (++k < 8);", 1),
    case("zero_filled_struct", 4, "record r = {0}; r.w = i; a0[r.w + r.v] = 1;", 0.25),
    case("periodic_edge", 1, "a0[i] = a1[i == n - 1 ? 0 : i + 1] + a1[i ? i - 1 : n - 1];", 2.1),
    case("mirrored_edge", 1, """
    int k = i + 2;
    if (k >= n) k = 2 * n - 2 - k;
    a0[i] = a1[abs(i - 2)] + a1[k];""", 2.1),
    case("slice_with_a_short_end", 4, """
    int end = min(4 * i + 4, 4 * n - 1);
    for (int k = 4 * i; k < end; k++) a0[k] = a1[k];""", 2),
    case("min_in_the_test", 1, """
    uint u = i, total = 0;
    for (uint k = max(u, 2u) - 2; k <= min(u + 2, n - 1u); k++) total += a1[k];
    a0[i] = total;""", 2.1),
    case("compaction", 40, """
    int c = 0;
    for (int k = 0; k < 40; k++)
        if (a1[40 * i + k] & 1) a0[40 * i + c++] = k;""", 3),
    case("selection_sort", 32, """
    global uint *row = a0 + 32 * i;
    for (int k = 0; k < 31; k++) {
        int best = k;
        for (int j = k + 1; j < 32; j++)
            if (row[j] < row[best]) best = j;
        uint old = row[k];
        row[k] = row[best];
        row[best] = old;
    }""", 2),
    case("toggle", 2, "for (int k = 0, side = 0; k < 100; k++, side = 1 - side) a0[2 * i + side] += k;", 2),
    case("ring", 32, "for (int k = 0, at = 0; k < 100; k++, at = (at + 5) % 32) a0[32 * i + at] += k;", 2),
    case("vectors_then_remainder", 7, """
    int k = 0;
    for (; k + 4 <= 7; k += 4) vstore4((uint4)1, 0, a0 + 7 * i + k);
    for (; k < 7; k++) a0[7 * i + k] = 1;""", 1),
    case("division_of_a_quotient", 3, """
    int x = i % 4, y = i / 4 % 2, channel = i / 4 / 2;
    for (int k = 0; k < 3; k++) a0[((3 * channel + k) * 2 + y) * 4 + x] = 1;""", 2),
    case("quotient_of_a_counter", 16, "for (int k = 0; k < 4; k++) a0[16 * i + k / 2 * 14 + k % 2] = 1;", 2),
]  # fmt: skip

# As benchmarks have them. What is stored without being read moves once, and what is updated twice.
IDIOMS = [
    case("ghost_zone", 1, """
    int lane = get_local_id(0), at = 24 * (int)get_group_id(0) - 20 + lane;
    bool mine;
    for (int t = 0; t < 20; t++) {
        mine = false;
        if (lane > t && lane < 63 - t) mine = true;
        if (t == 19) break;
    }
    if (mine && at >= 0 && at < n) a0[at] = i;""", 0.8, 64),
    case("ghost_zone_that_shrinks", 1, """
    int lane = get_local_id(0), at = 24 * (int)get_group_id(0) - 20 + lane;
    bool mine = true;
    for (int t = 20; t > 0; t--) mine &= lane >= t && lane <= 63 - t;
    if (mine && at >= 0 && at < n) a0[at] = i;""", 0.8, 64),
    case("butterflies_in_rows", 2, """
    int k = i % 256, below = k & 31, at = i / 256 * 512 + ((k - below) << 1) + below;
    a0[at] += a0[at + 32];
    a0[at + 32] ^= 1;""", 2, 16),
    case("columns_of_small_blocks", 11, "for (int k = 0; k < 10; k++) a0[i / 13 * 130 + k * 13 + i % 13]++;", 2, 8),
    case("one_column", 256, "a0[256 * i + 100] = a1[256 * i + 7];", 0.012, 64),
    case("tiles_on_a_diagonal", 1025, """
    int tile = get_group_id(0), corner = 16 * (1024 * (63 - tile) + tile);
    for (int k = 0; k < 16; k++) a0[corner + 1024 * k + get_local_id(0)] += k;""", 0.5, 16),
    case("irregular_planes", 200, " ".join(f"a0[{k * k // 8} * n + i]++;" for k in range(3, 40)), 0.8),
    case("merge_of_two_runs", 300, """
    int left = 300 * i, right = left + 150, out = left, end = left + 300;
    while (left < end - 150 && right < end) a0[out++] = a1[left] < a1[right] ? a1[left++] : a1[right++];
    while (left < end - 150) a0[out++] = a1[left++];
    while (right < end) a0[out++] = a1[right++];""", 3),
    case("partition_in_place", 300, """
    for (int low = 300 * i, high = low + 299; low < high;)
        if (a0[low] & 1) low++; else { uint old = a0[low]; a0[low] = a0[high]; a0[high--] = old; }""", 2),
    case("compaction_into_a_column", 40, """
    for (int k = 0, at = i; k < 40; k++)
        if (a1[k * n + i] & 1) { a0[at] = k; at += n; }""", 3),
    case("stack", 300, """
    for (int k = 0, top = 0; k < 300; k++) {
        while (top > 0 && a0[300 * i + top - 1] < a1[300 * i + k]) top--;
        a0[300 * i + top++] = a1[300 * i + k];
    }""", 3),
    case("traceback", 60, """
    for (int row = 29, column = 29, at = 60 * i; row > 0 && column > 0;) {
        uint way = a0[at++]++ % 3;
        if (way == 0) row--; else if (way == 1) column--; else row--, column--;
    }""", 2),
    case("down_through_zero", 30, """
    for (uint k = 0; k < 30; k++)
        for (uint j = k; j != (uint)-1; j--) a0[30 * i + j] += k;""", 2),
    case("there_and_back", 40, """
    for (int k = 1; k < 40; k++) i += n, a0[i] += a0[i - n];
    for (int k = 38; k >= 0; k--) i -= n, a0[i] ^= a0[i + n];""", 2),
    case("packed_triangle", 210, """
    for (int k = 0, at = 210 * i; k < 20; k++)
        for (int j = k; j >= 0; j--) a0[at++]++;""", 2.1),
    case("rows_of_a_triangle", 513, "for (int k = 0; k <= i; k++) a0[i * (i + 1) / 2 + k]++;", 2),
    case("even_shares", 7, "for (int k = i * 7001 / n; k < (i + 1) * 7001 / n; k++) a0[k]++;", 2),
    case("share_by_ceil", 8, "int each = ceil(8000.0f / n); for (int k = 0; k < each; k++) a0[i * each + k] = k;", 1),
    case("resize", 64, """
    int row = clamp((int)floor(fma(i + 0.5f, 0.64f, -0.5f)), 0, n - 1);
    for (int k = 0; k < 64; k++) a0[64 * i + k] = a1[64 * row + k];""", 1.7),
]  # fmt: skip

# Few seeds come this close to what a proof allows.
NEAR_MISSES = [
    case("do_while_one_short", 4, "int k = 4 * i; do a0[k] = 1; while (++k < min(4 * i + 4, 4 * n - 1));"),
    case("private_store_at_any_index", 4, """
    int at[2] = {0, 0};
    at[i & 1] = 2 * n;
    a0[i] = a1[at[0] + i];"""),
    case("binary_search", 32, """
    int low = 32 * i, high = low + 32;
    while (low < high) {
        int middle = (low + high) / 2;
        if (a1[middle] < 700000000) low = middle + 1; else high = middle;
    }
    a0[i] = low;"""),
    case("range_that_fails_late", 64, """
    int at = 0;
    for (int k = 0; k < 100; k++) {
        a0[i] += a1[32 * i + at];
        at = k < 90 ? (at + 1) & 7 : min(2 * at + 20, 999);
    }"""),
    case("ranges_that_feed_each_other", 64, """
    int x = 0, y = 1;
    for (int k = 0; k < 100; k++) {
        a0[i] += a1[32 * i + x];
        int next = y + 3;
        y = x + 5;
        x = next;
    }"""),
]  # fmt: skip

REGRESSIONS = WRONG + WASTEFUL + IDIOMS + NEAR_MISSES
