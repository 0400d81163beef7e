// The typed launches from C++.
#include <cstdio>
#include <vector>

#include "kernels.yoke.h"
#include "shared.h"

static yoke_call moving(float3 *point, packet *own) {
    const settings s = {3, true, ADD, {{1, 0, 0}, {}}};
    return move_launch(1, s, false, 1, yoke_span(point, 1), yoke_span(own, 1));
}

int main() {
    const std::vector<float> x(100, 2);
    std::vector<float> y(100, 1);
    float3 point = {4, 0, 0};
    packet own = {};
    yoke_launch options = {};
    options.size = sizeof options;
    options.global[0] = 50;
    yoke_call later = moving(&point, &own);
    yoke_context *devices = yoke_open(nullptr);
    float ones[] = {1, 1};
    yoke_array *kept = yoke_array_adopt(devices, ones, 2, YOKE_F32, sizeof *ones);
    const bool failed =
        saxpy_run(devices, y.size(), 3, yoke_span(x.data(), x.size()), yoke_span(y.data(), y.size())) ||
        saxpy_run(devices, &options, 0.5, yoke_span(x.data(), 50), yoke_span_of(float, yoke_host(y.data(), 50))) ||
        yoke_run(move_program(devices), later) || saxpy_run(devices, 2, 1, kept, yoke_span(y.data(), 2)) ||
        YOKE_RUN(saxpy_program(devices), "saxpy", 1, 10, kept, yoke_host(y.data(), 1));
    if (failed) std::puts(yoke_error());
    yoke_close(devices);
    return failed || y[0] != 19 || y[1] != 9 || y[99] != 7 || point.x != 11;
}
