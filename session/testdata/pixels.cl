// cldbg: --global 4,4 --arg 'src[4,4]=(float4)(i, 0, 0, 1)' --arg 'dst[4,4]'
constant sampler_t smooth = CLK_NORMALIZED_COORDS_FALSE | CLK_ADDRESS_CLAMP_TO_EDGE | CLK_FILTER_LINEAR;

kernel void shift(read_only image2d_t src, write_only image2d_t dst)
{
    int x = get_global_id(0), y = get_global_id(1);
    float4 between = read_imagef(src, smooth, (float2)(x + 1.0f, y + 0.5f));
    write_imagef(dst, (int2)(y, x), between + read_imagef(src, (int2)(x, 0)));
}
