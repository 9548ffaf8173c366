// cldbg: --global 16 --arg 'in[16]=i*10' --arg 'out[16]'
kernel void again(global const float *in, global float *out)
{
    int gid = get_global_id(0), n = 0;
    global const float *p = in;
again:
    n += gid + 1;
    if (n < 20)
        goto again;
    float root = sqrt(gid % 8 == 6 ? 1.0f : -1.0f - gid);
    out[gid] = root + *p + (gid == 14 ? vload4(4, in).x : 0);
}
