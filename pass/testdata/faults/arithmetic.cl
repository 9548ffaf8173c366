// Builds are slow, so each case is a function, and a few kernels at the end call them.
#define ARGS __global int *out, __global const int *in, int big
#define ID ((int)get_global_id(0))

void widened_late(ARGS)
{
    long bytes = in[ID + 2] * big * 4; // want overflow: error .* overflows int: \d+ \* \d+ is .* widened
    out[ID] = bytes >> 32;
}

void widened_late_fixed(ARGS)
{
    long bytes = (long)in[ID + 1] * big * 4;
    out[ID] = bytes >> 32;
}

int twice(int x) { return x + x; } // want overflow x8: error .* x \+ x overflows int: 2000000000 \+ 2000000000 is 4000000000 .* address

void reaches_an_address(ARGS)
{
    struct { int a[2]; } kept = {{1, twice(big)}}, copy = kept;
    out[ID] = in[copy.a[1] & 7];
}

void each_operator(ARGS)
{
    int least = -big - 147483648, most = big + 147483647, up = most, down = least, product = big;
    __global int *own = out + 8 * ID;
    up++;                         // want overflow: warning .* 2147483647 \+ 1 is 2147483648
    --down;                       // want overflow: -2147483648 - 1 is -2147483649
    product *= 2;                 // want overflow: product \*= 2 overflows
    own[0] = -least;              // want overflow: -\(-2147483648\) is 2147483648
    own[1] = least / -in[1];      // want overflow: -2147483648 / -1
    own[2] = least % -in[1];      // want overflow
    own[3] = abs(least);          // want overflow: abs\(least\) overflows int
    own[4] = up, own[5] = down, own[6] = product;
    own[7] = most;
    own[7] += in[1];              // want overflow
}

void wide_factors(ARGS)
{
    out[ID] = mul24(in[ID] * 2000000, 2);           // want overflow x3: mul24 takes factors of 24 bits, and in\[.*\] \* 2000000 is 10000000
    out[8 + ID] = mad24(4000, 4000, big + 140000000); // want overflow: 4000 \* 4000 \+ 2140000000 is 2156000000
    out[16 + ID] = mad24(-8388608, in[1], big) + mul24(0xffffffu, 1u) - 16777215;
}

void a_branch_is_not_folded_away(ARGS)
{
    int most = big + 147483647;
    if (most + in[1] < most) // want overflow x8: error
        out[4096] = 0;        // want out-of-bounds
}

void discarded_is_fine(ARGS)
{
    int product = big * in[ID], fits = in[ID] < 2;
    int4 lanes = (int4)(1, big, 2, big) * 2;
    float far = 1e10f * in[ID];
    int near = far;
    out[ID] = (fits ? product : 0) ^ (product & -fits) ^ lanes.x ^ select(0, near, ID == 0) ^ (ID < 1 ? 1 << 32 * in[ID] : 0);
    long unused = product;
    product = 1;
    out[8 + ID] = product;
}

void only_the_used_lane(ARGS)
{
    int4 v;
    v.x = big * 2; // want overflow: big \* 2
    v.y = 1;
    short4 sums = (short4)(1, 2, 30000, 4) + (short4)(in[1] * 3000); // want overflow: in lane 2, .* overflows short: 30000 \+ 3000 is 33000
    out[ID] = v.x;
    out[8 + ID] = sums.z;
}

// cldbg: --global 8 --local 8 --arg out[640] --arg in[64]=i --arg big=2000000000
__kernel void through_local_memory(ARGS)
{
    __local int shared[8];
    shared[ID] = big * in[ID]; // want overflow x6
    barrier(CLK_LOCAL_MEM_FENCE);
    out[ID] = shared[7 - ID];
    barrier(CLK_LOCAL_MEM_FENCE);
    event_t done = async_work_group_strided_copy(shared, in, 8, in[0], 0); // want invalid-argument: stride 0
    wait_group_events(1, &done);
}

void defined_arithmetic_is_fine(ARGS)
{
    char small = 100;
    small += 100;
    uint magnitude = abs(-big - 147483648), wraps = (uint)big * 4u, n = in[ID] * 8;
    uint rotated = (wraps << n | wraps >> (32 - n)) ^ (wraps >> (n & 31) | wraps << (-n & 31));
    out[ID] = small + (magnitude >> 31) + rotated + (big << 4) + add_sat(big, big) + convert_int_sat(1e10f) + (uint)(-0.5f * in[1]);
}

void only_like_a_rotation(ARGS)
{
    uint low = big, high = in[5], n = in[ID], other = 33;
    out[ID] = high << n | low >> (32 - n);       // want shift x1: warning .* shifts 32 bits by 32, which OpenCL takes as 0
    out[8 + ID] = (low << n) + (low >> (32 - n)); // want shift x1
    out[16 + ID] = low << n | low >> other;      // want shift x8
    out[24 + ID] = in[(1 << (ID - 1)) & 7];      // want shift x1: warning .* by -1
}

void hashes_cost_one_warning(ARGS)
{
    int h = 17, seed = ID;
    for (int i = 0; i < 12; i++)
        h = 31 * h + in[i]; // want overflow: warning .* unsigned type .* likewise
    out[ID] = in[h & 63];
    seed = seed * 1103515245 + 12345;
    if (seed >> 16 & 1)
        out[8 + ID] = in[(ID * 73856093 ^ in[50] * 83492791) & 63];
}

void a_hash_hides_no_other_overflow(ARGS)
{
    int h = big * 1103515245; // want overflow: warning
    out[ID] = h;
    out[8 + ID] = in[big * 3 & 7]; // want overflow: error
}

void counters(ARGS)
{
    int rounds = 0, most = big + 147483647;
    for (int i = most - 4; i < most; i++)
        rounds++;
    for (int i = most - 4; i < most && rounds < 20; i += 3) // want overflow x8: error .* i \+= 3
        rounds++;
    for (int i = most - 1; i <= most && rounds < 30; i++) // want overflow x8: i\+\+
        rounds++;
    for (int i = most - 1; i < most && rounds < 40; i++) // want overflow x8: i\+\+
        i++, rounds++;
    out[ID] = rounds;
}

void infinity_as_an_int(ARGS)
{
    int best = -INFINITY; // want conversion x8: warning .* -inf, which does not fit in int
    for (int i = 0; i < 8; i++)
        best = max(best, -in[i]);
    out[ID] = best;
}

void conversions(ARGS)
{
    uchar table[256] = {0};
    ushort bits;
    int sum = big;
    out[ID] = table[(uchar)(100.0f * in[ID])];               // want conversion x5: error .* is 300, which does not fit in uchar
    out[8 + ID] = convert_uchar4_rte((float4)(0, 255.5f, 0, 0)).y; // want conversion: in lane 1, .* 255.5
    out[16 + ID] = (float)in[ID] / in[ID];                   // want conversion x1: nan
    sum += 2e8f;                                             // want conversion: sum \+= .* does not fit in int
    vstore_half(10000.0f * in[ID], 0, (__private half *)&bits); // want conversion x1: is 70000, which becomes infinite as a half
    out[24 + ID] = sum;
    out[32 + ID] = bits;
    vstore_half_rtz(1e6f, 0, (__private half *)&bits);
    out[40 + ID] = bits;
}

// cldbg: --global 8 --local 8 --arg out[640] --arg in[64]=i --arg big=2000000000
__kernel void only_follows_from_other_faults(ARGS)
{
    float unset;
    out[8 + ID] = 1.0f / unset;   // want uninitialized
    out[ID] = 1.0f / in[64 + ID]; // want out-of-bounds
}

// cldbg: --global 8 --local 8 --arg out[640] --arg in[64]=i --arg big=2000000000
__kernel void allowed_is_fine(ARGS)
{
    int most = big + 147483647;
    out[ID] = most + 1 > most; // cldbg: allow overflow
}

void domains(ARGS)
{
    out[ID] = clamp(in[ID], 4, in[ID]);                                // want invalid-argument x4: error .* lower bound 4 above the upper bound 0
    out[8 + ID] = as_int(clamp((float2)1, 255.0f, 0.0f).y);            // want invalid-argument
    out[16 + ID] = as_int(smoothstep(1.0f, (float)in[ID], 0.5f) > 0);  // want invalid-argument x2: first edge 1
    out[24 + ID] = as_int(mix((float2)0, (float2)1, (float2)(0, in[ID])).y); // want invalid-argument x6: in lane 1, .* weight 2
    out[32 + ID] = as_int(half_sin(1e4f * in[ID]));                    // want invalid-argument x1
    out[40 + ID] = ID >= 4 ? clamp(1, 4, in[ID]) : select(clamp(1, 4, 0), 0, 1);
}

// cldbg: --global 8 --local 8 --arg out[640] --arg in[64]=i --arg big=2000000000
__kernel void overflows(ARGS)
{
    widened_late(out, in, big);
    reaches_an_address(out + 64, in, big);
    each_operator(out + 128, in, big);
    wide_factors(out + 192, in, big);
    only_the_used_lane(out + 256, in, big);
    counters(out + 320, in, big);
    a_branch_is_not_folded_away(out + 384, in, big);
}

// cldbg: --global 8 --local 8 --arg out[640] --arg in[64]=i --arg big=2000000000
__kernel void hashes_and_shifts(ARGS)
{
    only_like_a_rotation(out, in, big);
    hashes_cost_one_warning(out + 64, in, big);
}

// cldbg: --global 8 --local 8 --arg out[640] --arg in[64]=i --arg big=2000000000
__kernel void floats_and_domains(ARGS)
{
    a_hash_hides_no_other_overflow(out, in, big);
    infinity_as_an_int(out + 64, in, big);
    conversions(out + 128, in, big);
    domains(out + 192, in, big);
}

// cldbg: --global 8 --local 8 --arg out[640] --arg in[64]=i --arg big=2000000000
__kernel void silent(ARGS)
{
    widened_late_fixed(out, in, big);
    discarded_is_fine(out + 64, in, big);
    defined_arithmetic_is_fine(out + 128, in, big);
}
