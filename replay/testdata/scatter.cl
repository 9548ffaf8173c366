// cldbg: --global 1 --arg 'out[262144]' --arg stride=7919
kernel void scatter(global uint *out, uint stride)
{
    for (uint i = 0; i < 1000000; i++)
        out[i * stride % 262144] = i + 1;
}
