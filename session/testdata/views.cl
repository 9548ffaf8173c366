// cldbg: --global 1 --arg 'in[2]=(float4)(i, i + 0.25f, i + 0.5f, i + 0.75f)' --arg 'bytes[8]=i' --arg 'halves[8]' --arg 'floats[8]'
typedef union { float f; uint u; } bits;

kernel void views(global const float4 *in, global uchar *bytes, global half *halves, global float *floats)
{
    float2 pair = in[1].wy;
    float4 wide = 0;
    wide.zx = pair;
    vstore_half4(wide, 1, halves);
    float held[3] = {0, vload_half(6, halves), 0};
    vstore3(vload3(0, held), 1, floats);
    bits pun = {floats[4]};
    bytes[5] = pun.u >> 24;
    uint word = *(global uint *)(bytes + 4);
}
