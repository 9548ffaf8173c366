#define GROUP 256

// The Fourier transform of each run of 512 points, in local memory. The result is in bit-reversed order.
__kernel void fft(__global float *real, __global float *imaginary)
{
    __local float re[2 * GROUP], im[2 * GROUP];
    int lid = get_local_id(0), start = get_group_id(0) * 2 * GROUP;
    for (int i = lid; i < 2 * GROUP; i += GROUP) {
        re[i] = real[start + i];
        im[i] = imaginary[start + i];
    }
    for (int span = GROUP; span > 0; span >>= 1) {
        barrier(CLK_LOCAL_MEM_FENCE);
        int phase = lid & (span - 1), low = 2 * lid - phase, high = low + span;
        float angle = -3.14159265f * phase / span, c = cos(angle), s = sin(angle);
        float dr = re[low] - re[high], di = im[low] - im[high];
        re[low] += re[high];
        im[low] += im[high];
        re[high] = dr * c - di * s;
        im[high] = dr * s + di * c;
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int i = lid; i < 2 * GROUP; i += GROUP) {
        real[start + i] = re[i];
        imaginary[start + i] = im[i];
    }
}
