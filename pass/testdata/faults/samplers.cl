#define ARGS __global float4 *out, __read_only image2d_t picture, __read_only image2d_t counts, sampler_t given
#define ID ((int)get_global_id(0))

__constant sampler_t scaled = CLK_NORMALIZED_COORDS_TRUE | CLK_ADDRESS_CLAMP | CLK_FILTER_NEAREST;
__constant sampler_t plain = CLK_NORMALIZED_COORDS_FALSE | CLK_ADDRESS_CLAMP_TO_EDGE | CLK_FILTER_NEAREST;
__constant sampler_t tiled = CLK_NORMALIZED_COORDS_FALSE | CLK_ADDRESS_REPEAT | CLK_FILTER_NEAREST;
__constant sampler_t smooth = CLK_NORMALIZED_COORDS_TRUE | CLK_ADDRESS_MIRRORED_REPEAT | CLK_FILTER_LINEAR;

// cldbg: --global 4 --local 4 --arg out[20] --arg counts[4,4] --arg picture[4,4] --arg 'given=CLK_ADDRESS_CLAMP|CLK_FILTER_LINEAR'
__kernel void unsuited(ARGS)
{
    out[ID] = read_imagef(picture, scaled, (int2)(ID, 0));              // want invalid-argument x4: CLK_NORMALIZED_COORDS_FALSE .* scaled is declared
    out[4 + ID] = read_imagef(picture, given, (int2)(ID, 0));           // want invalid-argument x4: CLK_FILTER_NEAREST
    out[8 + ID] = read_imagef(picture, tiled, (float2)(ID, 0));         // want invalid-argument x4: repeats
    out[16 + ID] = convert_float4(read_imageui(counts, given, (float2)(ID, 0))); // want invalid-argument x4: reads integers
    out[12 + ID] = read_imagef(picture, plain, (float2)(1.0f / ID, 0)); // want invalid-argument x1: NaN or infinite
}

// cldbg: --global 4 --local 4 --arg out[20] --arg counts[4,4] --arg picture[4,4] --arg 'given=CLK_ADDRESS_CLAMP|CLK_FILTER_LINEAR'
__kernel void suited_is_fine(ARGS)
{
    out[ID] = read_imagef(picture, plain, (int2)(ID, 9)) + read_imagef(picture, scaled, (float2)(0.5f)) +
              read_imagef(picture, smooth, (float2)(ID, 2)) + read_imagef(picture, given, (float2)(ID, 0));
}
