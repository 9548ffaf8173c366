typedef struct { float weight; int id; } Entry;

static Entry half_made(int id)
{
    Entry e;
    e.id = id;
    return e;
}

// cldbg: --global 4 --local 4 --arg ids[4] --arg out[4]
__kernel void unset_member(__global int *ids, __global Entry *out)
{
    int i = get_global_id(0);
    Entry made = half_made(i);
    ids[i] = made.id + half_made(i).id;
    out[i] = made; // want uninitialized x4: depends on e,
}

// cldbg: --global 4 --local 4 --arg out[8]
__kernel void unset_lane(__global float *out)
{
    int i = get_global_id(0);
    float4 v;
    v.xz = 1.0f;
    if (i < 3)
        v.y = 2.0f;
    float4 w = select(v, (float4)(0.0f), (int4)(0, 0, 0, -1)) * 2.0f;
    out[i] = w.x + w.w;
    if (w.y > 0) // want uninitialized x1: the condition depends on v
        out[i + 4] = w.y;
}

// cldbg: --global 8 --local 8 --arg out[8]
__kernel void unset_local(__global int *out)
{
    __local int tile[8];
    int l = get_local_id(0), picks[2];
    if (l < 6)
        tile[l] = l;
    barrier(CLK_LOCAL_MEM_FENCE);
    picks[0] = tile[7 - l];
    out[l] = picks[0] + 1; // want uninitialized x2: depends on tile
}

// cldbg: --global 4 --local 4 --arg in[4]=i-1 --arg out[8]
__kernel void makes_nan(__global const float *in, __global float *out)
{
    __local float staged[4];
    int i = get_global_id(0);
    float root = sqrt(in[i]); // want nan x1: sqrt\(in\[i\]\) makes a NaN
    float dropped = in[i] / in[i];
    staged[i] = 2 * root + fmax(dropped, 0.0f);
    barrier(CLK_LOCAL_MEM_FENCE);
    out[i] = staged[3 - i] + 1;
    out[i + 4] = 1 / in[i] + 0 / in[i]; // want nan x1: from 0 and 0
}

// cldbg: --global 4 --local 4 --arg in[4]=NAN --arg out[8]
__kernel void passes_nan_on(__global const float *in, __global float *out)
{
    int i = get_global_id(0);
    out[i] = in[i] * 2;
    out[i + 4] = NAN;
}

// cldbg: --global 4 --local 4 --arg out[4]
__kernel void divides(__global int2 *out)
{
    int i = get_global_id(0);
    // cldbg: allow overflow
    out[i] = (int2)(INT_MIN) / (int2)(-1, i); // want division-by-zero x1: a lane of
}

static int side(int x)
{
    if (x > 2)
        return 1;
    else if (x < 2)
        return -1;
}

// cldbg: --global 4 --local 4 --arg out[4]
__kernel void lacks_return(__global int *out)
{
    out[get_global_id(0)] = side(get_global_id(0)); // want uninitialized x1: on side, which ended without returning.*side can end here
}

__kernel void unset_in_any_launch(__global const float4 *in, __global float4 *out)
{
    float4 c;
    c.xyz = in[get_global_id(0)].zyx;
    out[get_global_id(0)] = c; // want uninitialized: ^error
}

#pragma OPENCL EXTENSION cl_khr_fp16 : enable

// cldbg: --global 4 --local 4 --arg in[4]=i --arg bits[4]=0x7e02 --arg out[16]
__kernel void makes_half_nan(__global const half *in, __global const ushort *bits, __global half *out)
{
    int i = get_global_id(0);
    half ratio = in[i] / in[i]; // want nan x1: from 0 and 0
    out[i] = ratio + 1;
    out[i + 4] = ((__global const half *)bits)[i];
    float root = sqrt(i - 2.0f); // want nan x2: sqrt
    vstore2((half2)(root, 1), i + 4, out);
}

static uint with_byte(uint word, int at, uint byte) { return word & ~(0xffu << 8 * at) | byte << 8 * at; }

// cldbg: --global 4 --local 4 --arg out[32]
__kernel void masks_unset_bits(__global uint *out)
{
    __local uint flags[4];
    uint l = get_local_id(0), shifted, words[2], partly, sign;
    for (int i = 0; i < 4; i++) {
        shifted = (shifted << 8) + l;
        words[0] = with_byte(words[0], i, l);
        if (i != 2 || l != 1)
            words[1] = with_byte(words[1], i, l);
    }
    union { uint word; uchar bytes[4]; } both;
    both.bytes[0] = l;
    flags[l] |= 1;
    flags[l] &= ~2u;
    uint2 pair;
    pair.x = l;
    pair &= (uint2)(7, 0);
    out[l] = shifted + words[0] + (uchar)both.word + (flags[l] & 3) + pair.y + bitselect(partly, l, ~0u);
    out[l + 4] = words[1] >> 24;
    out[l + 8] = words[1]; // want uninitialized x1: depends on words
    out[l + 12] = flags[l] & 1 << l; // want uninitialized x2: depends on flags
    out[l + 16] = (int)(sign & 0x80000000u) >> 31 & 1; // want uninitialized x4: depends on sign
    out[l + 20] = (partly & 1) + 1 & 2; // want uninitialized x4: depends on partly
}

// cldbg: --global 4 --local 4 --arg out[8]
__kernel void jumps_past_initialisers(__global int *out)
{
    int i = get_global_id(0);
    switch (i) {
    case 0:;
        int pair[2] = {1, 2};
    case 1:
        out[i] = pair[1]; // want uninitialized x1: depends on pair
    }
    if (i == 3)
        goto done;
    int twice = 2 * i;
done:
    out[i + 4] = twice; // want uninitialized x1: depends on twice
}
