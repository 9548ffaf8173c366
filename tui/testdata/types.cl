// cldbg: --global 8 --local 4 --arg 'out[8]'
kernel void types(global int *out)
{
    int gid = get_global_id(0);
    float half_id = gid * 0.5f;
    int twice = gid * 2;
    float4 tint = (float4)(1, 0.5f, 0, gid);
    // marker
    twice += 1;
    printf("item %d\n", gid);
    out[gid] = twice + half_id + tint.x;
}
