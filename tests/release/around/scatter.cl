kernel void scatter(global const int *table, global const int *first, global int *y) {
    y[table[get_global_id(0)]] = table[first[0]];
}
