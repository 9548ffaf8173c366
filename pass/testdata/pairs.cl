__kernel void pairs(__global uint *out)
{
    uint i = get_global_id(0), scrambled = i * 0x85ebca6bu;
    scrambled ^= scrambled >> 15;
    out[i / 2] = scrambled * 0xc2b2ae35u;
}
