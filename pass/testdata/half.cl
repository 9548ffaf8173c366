#pragma OPENCL EXTENSION cl_khr_fp16 : enable

// cldbg: --global 4 --local 4 --arg out[16] --arg scale=1.5
__kernel void halves(__global half *out, half scale)
{
    int i = get_global_id(0);
    half a = scale * i;
    a += 0.1h;
    half4 v = (half4)(a, a / 3, nextafter(a, 0.0h), (half)(2049.0 + i));
    half4 w = select(v, fmax(v, 1.0h) - convert_half4_rtz((float4)(0.3f)), v > 1.0h);
    vstore4(w.wzyx, i, out);
}
