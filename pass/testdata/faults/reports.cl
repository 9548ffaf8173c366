// Ten public bug reports, each rebuilt from its description as a function with the bug and its fix.
// Some were found in C++, CUDA or GLSL, whose rule is the same. With --arg fixed=1 it must be silent.
#define ARGS __global uint *out, __global const float *in, bool fixed
#define ID ((int)get_global_id(0))

// github.com/opencv/opencv/issues/28557: 16-bit pixels are multiplied as ints, before they saturate.
void square_pixel(ARGS)
{
    ushort pixel = 20000 * ID;
    if (fixed)
        out[ID] = convert_ushort_sat((uint)pixel * pixel);
    else
        out[ID] = convert_ushort_sat(pixel * pixel); // want overflow x1: 60000 \* 60000
}

// github.com/pocl/pocl/issues/34: a negative float is expected to wrap into a uint.
void negative_to_unsigned(ARGS)
{
    if (fixed)
        out[ID] = convert_int(in[ID] - 1.5f);
    else
        out[ID] = convert_uint(in[ID] - 1.5f); // want conversion x1: -1.5
}

// github.com/gnuradio/volk/issues/400: INT_MAX as a float is one too large.
void clip_sample(ARGS)
{
    float top = INT_MAX, sample = in[ID] * 1e9f;
    if (fixed)
        out[ID] = sample >= top ? INT_MAX : (int)sample;
    else
        out[ID] = (int)fmin(sample, top); // want conversion x1: 2.14748\d*e\+09
}

// github.com/ROCm/AMDMIGraphX/pull/1969: a cast to half has lost its clamp.
void narrow_to_half(ARGS)
{
    if (fixed)
        vstore_half(fmin(in[ID] * 64768, 65504.0f), ID, (__global half *)out);
    else
        vstore_half(in[ID] * 64768, ID, (__global half *)out); // want conversion x2: 129536
}

// github.com/pytorch/pytorch/pull/190410: the mask of a 64-bit field is made in 32 bits.
void wide_field(ARGS)
{
    ulong bits = 0x123456789abcdef, length = 12 * ID;
    if (fixed)
        out[ID] = popcount(bits & ((1ul << length) - 1));
    else
        out[ID] = popcount(bits & ((1u << length) - 1)); // want shift x1: by 36
}

// github.com/deepseek-ai/DeepEP/pull/701: a full window is shifted by its width, and so is not cleared.
void slide_window(ARGS)
{
    uint window = ~0u >> ID, done = popcount(window);
    if (fixed)
        window = done < 32 ? window >> done : 0;
    else
        window >>= done; // want shift x1: by 32
    out[ID] = window;
}

// github.com/servo/webrender/pull/443: a falling edge is written with the edges swapped.
void falling_edge(ARGS)
{
    if (fixed)
        out[ID] = as_uint(1 - smoothstep(0.0f, 1.0f, in[ID]));
    else
        out[ID] = as_uint(smoothstep(1.0f, 0.0f, in[ID])); // want invalid-argument x4
}

// github.com/llvm/llvm-project/pull/204086: integer pixels are read through a linear filter.
__constant sampler_t linear = CLK_ADDRESS_CLAMP | CLK_FILTER_LINEAR, nearest = CLK_ADDRESS_CLAMP | CLK_FILTER_NEAREST;

void raw_pixel(ARGS, __read_only image2d_t mosaic)
{
    if (fixed)
        out[ID] = read_imageui(mosaic, nearest, (float2)(ID, 0)).x;
    else
        out[ID] = read_imageui(mosaic, linear, (float2)(ID, 0)).x; // want invalid-argument x4: reads integers
}

// github.com/vortex-data/vortex/pull/6567: the version that works in place calls the one with restrict.
void add_one(__global const uint *restrict from, __global uint *restrict to)
{
    to[ID] = from[ID] + 1; // want aliasing x4
}

void add_one_in_place(ARGS)
{
    if (fixed)
        out[ID]++;
    else
        add_one(out, out);
}

// github.com/kokkos/kokkos/issues/1173: a struct is returned with a pointer to its maker's variable.
typedef struct { float *at; } Handle;

Handle handle_of(float value)
{
    float own = value;
    Handle handle = {&own};
    return handle;
}

void use_handle(ARGS)
{
    float kept = in[ID];
    Handle handle = {&kept};
    if (!fixed)
        handle = handle_of(kept);
    out[ID] = as_uint(*handle.at); // want dangling-pointer x4: own
}

// cldbg: --global 4 --local 4 --arg out[40] --arg in[4]=i --arg mosaic[4,4] --arg fixed=0
__kernel void reports(__global uint *out, __global const float *in, __read_only image2d_t mosaic, int fixed)
{
    square_pixel(out, in, fixed);
    negative_to_unsigned(out + 4, in, fixed);
    clip_sample(out + 8, in, fixed);
    narrow_to_half(out + 12, in, fixed);
    wide_field(out + 16, in, fixed);
    slide_window(out + 20, in, fixed);
    falling_edge(out + 24, in, fixed);
    raw_pixel(out + 28, in, fixed, mosaic);
    add_one_in_place(out + 32, in, fixed);
    use_handle(out + 36, in, fixed);
}
