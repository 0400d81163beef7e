/* In the style of sparse solvers and graph libraries. */

kernel void sparse_rows(global const int *start, global const int *column, global const double *value,
                        global const double *x, global double *y) {
    int row = get_global_id(0);
    double sum = 0;
    for (int at = start[row]; at < start[row + 1]; at++) sum += value[at] * x[column[at]];
    y[row] = sum;
}

kernel void sparse_rows_by_teams(global const int *start, global const int *column, global const float *value,
                                 global const float *x, global float *y) {
    local float partial[128];
    int own = get_local_id(0), lane = own % 8, row = get_global_id(0) / 8;
    float sum = 0;
    for (int at = start[row] + lane; at < start[row + 1]; at += 8) sum += value[at] * x[column[at]];
    partial[own] = sum;
    for (int half_team = 4; half_team; half_team /= 2) {
        barrier(CLK_LOCAL_MEM_FENCE);
        if (lane < half_team) partial[own] += partial[own + half_team];
    }
    if (!lane) y[row] = partial[own];
}

kernel void padded_rows(global const int *column, global const float *value, global const float *x, global float *y,
                        int width) {
    int row = get_global_id(0), rows = get_global_size(0);
    float sum = 0;
    for (int k = 0; k < width; k++) sum += value[k * rows + row] * x[column[k * rows + row]];
    y[row] = sum;
}

kernel void count_edges(global const int *to, global int *degree) { atomic_inc(&degree[to[get_global_id(0)]]); }

kernel void sum_by_atomics(global const int *x, global int *total) { atomic_add(total, x[get_global_id(0)] & 15); }

kernel void select_some(global const int *x, global int *kept, global int *count) {
    if (x[get_global_id(0)] % 4 == 0) kept[atomic_inc(count)] = 1;
}

typedef struct particle { float x, y, z, vx, vy, vz, mass; } particle;

kernel void move_particles(global particle *all, float dt) {
    global particle *p = all + get_global_id(0);
    p->vz -= dt / (1 + p->mass);
    p->x += dt * p->vx, p->y += dt * p->vy, p->z += dt * p->vz;
}

kernel void neighbour_forces(global const float4 *at, global const int *near, global float4 *force, int count) {
    int i = get_global_id(0);
    for (int k = 0; k < count; k++) {
        float4 apart = at[near[k * get_global_size(0) + i]] - at[i];
        force[i] += apart / (1 + dot(apart, apart));
    }
}
