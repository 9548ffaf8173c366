kernel void scale(global const float *in, global float *out)
{
    size_t i = get_global_id(0);
    out[i] = 2 * in[i];
}
