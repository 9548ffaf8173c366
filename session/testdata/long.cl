// cldbg: --global 1 --arg 'out[1]' --arg n=1000
kernel void spin(global uint *out, uint n)
{
    uint sum = 0;
    for (uint i = 0; i < n; i++) {
        sum += i;
    }
    out[0] = sum;
}
