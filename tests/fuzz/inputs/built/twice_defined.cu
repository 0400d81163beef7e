#if A
__global__ void k1(float *a) {}
#else
__global__ void k1(int *a) {}
#endif
__global__ void _Z2k2Pfi(float *a, int n) {}
__global__ void _Z99k3(k4(k5( {
