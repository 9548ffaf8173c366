// cldbg: --global 4 --arg n=3
__kernel void k(int n)
{
    assert(get_global_id(0) < n);
}
