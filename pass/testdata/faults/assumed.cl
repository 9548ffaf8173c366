// These kernels have no launch, so cldbg assumes one. Only what a guess may cause is a warning.

__kernel void wrong_in_any_launch(__global const float *in, __global const float *other, __global float *out, int width, int height)
{
    int x = get_group_id(0) * get_local_size(0) + get_local_id(0), y = get_global_id(1);
    if (x >= width || y >= height)
        return;
    float window[3], sum;
    for (int i = 0; i < width; i++)
        sum += i;
    if (y == 1)
        out[y * width + x] = sum; // want uninitialized: ^error
    for (int i = 0; i <= 3; i++)
        window[i] = i; // want out-of-bounds: ^error . write to window\[3\]
    if (height > 2)
        window[4] = 0; // want out-of-bounds: ^error
    window[0] = in[y * width + x - 1]; // want out-of-bounds: ^error . read of in\[-1\]
    window[1] = other[(uint)x - 2]; // want out-of-bounds: ^error . read of other\[4294967294\]
}

__kernel void right_in_some_launch(__global const float *in, __global float *out, int n, int shift)
{
    int g = get_global_id(0);
    assert(g >= shift); // want assert: ^warning
    float window[2], last;
    for (int i = n; i < 0; i++)
        last = i;
    if (g < n)
        out[g] = last; // want uninitialized: ^warning
    for (int i = 0; i < n; i++)
        window[i] = 0; // want out-of-bounds: ^warning
    window[0] = in[g - shift - n]; // want out-of-bounds: ^warning
    assert(get_global_size(0) == 3); // want assert: ^warning
}
