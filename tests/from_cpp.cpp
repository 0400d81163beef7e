// The header works from C++, against the static library.
#include <cstdio>
#include <vector>
#include <yoke.h>

// Arrays have the types that they have in C. `half` takes only unsigned words, and a struct only unsigned bytes.
static_assert(yoke_type_of_<uint8_t>() == YOKE_U8 && yoke_type_of_<uint16_t>() == YOKE_U16, "unsigned");
static_assert(yoke_type_of_<int16_t>() == YOKE_I16 && yoke_type_of_<int64_t>() == YOKE_I64, "signed");
static_assert(yoke_type_of_<double>() == YOKE_F64 && yoke_type_of_<long double>() == YOKE_STRUCT, "no kernel has it");

int main() {
    const std::vector<float> x(1000, 3);
    std::vector<float> y(1000, 1);
    yoke_context *devices = yoke_open(nullptr);
    yoke_program *program = yoke_compile(devices,
                                         "kernel void k(float a, global const float *x, global float *y) { "
                                         "y[get_global_id(0)] += a * x[get_global_id(0)]; }",
                                         nullptr);
    if (YOKE_RUN(program, "k", y.size(), 2, yoke_host(x.data(), x.size()), yoke_host(y.data(), y.size())))
        std::puts(yoke_error());
    yoke_close(devices);
    return y != std::vector<float>(1000, 7);
}
