// As much of OpenCL C as the benchmark's kernels use, in CUDA. Include it after every other header.

#define __kernel __global__
#define __global
#define __local __shared__
#define __constant __constant__ const

typedef unsigned char uchar;
typedef unsigned int uint;

#define AXIS(v, d) ((size_t)((d) == 0 ? v.x : (d) == 1 ? v.y : v.z))
#define get_local_id(d) AXIS(threadIdx, d)
#define get_local_size(d) AXIS(blockDim, d)
#define get_group_id(d) AXIS(blockIdx, d)
#define get_global_id(d) (get_group_id(d) * get_local_size(d) + get_local_id(d))
#define get_global_size(d) (AXIS(gridDim, d) * get_local_size(d))

#define barrier(flags) __syncthreads()
#define atomic_add(p, v) atomicAdd(p, v)
#define atomic_inc(p) atomicAdd(p, 1u)

static __device__ inline int clamp(int v, int low, int high) { return min(max(v, low), high); }
static __device__ inline uint rotate(uint v, uint by) { return __funnelshift_l(v, v, by); }

// CUDA's own float2 has no operators.
struct Float2 {
    float x, y;
    __device__ Float2(float both) : x(both), y(both) {}
    __device__ Float2(float first, float second) : x(first), y(second) {}
    __device__ Float2 operator+(Float2 other) const { return Float2(x + other.x, y + other.y); }
};
#define float2 Float2

// The kernels' helper functions are all inline.
#define inline __device__ inline
