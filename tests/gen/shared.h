/* What the kernels and their hosts share. Several names are words of OpenCL C. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

typedef struct float3 {
    float x, y, z;
} float3;

typedef enum mode { SKIP, ADD, SCALE = 7 } mode;

#pragma pack(push, 1)
struct packet {
    uint8_t kernel;
    int64_t half;
};
#pragma pack(pop)

typedef struct {
    int32_t step;
    bool is_on;
    mode how;
    float3 by[2];
} settings;

static inline float dot(float3 a, float3 b) { return a.x * b.x + a.y * b.y + a.z * b.z; }
