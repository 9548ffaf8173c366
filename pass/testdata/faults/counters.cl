// Analysis drops the guards that a loop's bounds settle. Each of these misses by one step.

// cldbg: --global 8 --local 8 --arg a[8] --arg b[8] --arg c[8] --arg d[8] --arg out[8] --arg n=8
__kernel void counters(__global const int *a, __global const int *b, __global const int *c, __global const int *d, __global int *out, int n)
{
    int l = get_local_id(0), sum = 0;
    if (l == 0)
        for (int s = 1; s <= n; s *= 2)
            sum += a[s]; // want out-of-bounds x1: a\[8\]
    if (l == 1)
        for (int i = n - 1; i >= -1; i--)
            sum += b[i]; // want out-of-bounds x1: b\[-1\]
    if (l == 2)
        for (uint s = n; s > 0; s >>= 1)
            sum += c[l ^ s]; // want out-of-bounds x1: c\[10\]
    if (l == 7)
        for (int s = n / 2; s > 0; s /= 2)
            sum += d[l + s - 3]; // want out-of-bounds x1: d\[8\]
    out[l] = sum;
}

// cldbg: --global 8 --local 8 --arg out[8] --arg n=8
__kernel void never_doubles(__global int *out, int n)
{
    for (int s = get_local_id(0); s < n; s <<= 1) // want endless-loop x1
        out[get_local_id(0)] = s;
}
