// cldbg: --global 1 --arg n=3
__kernel void k(uint n)
{
    while (n != 0)
        n ^= 2;
}
