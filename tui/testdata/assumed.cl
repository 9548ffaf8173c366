kernel void assumed(global float *data)
{
    data[0] = 1 / 2 * 3.0f;
}
