// The Footprint recorder. A map has a byte for each grain of a buffer. All who set one store the same value.

CLDBG_HOT void cldbg_touch(CLDBG_C, ulong map, ulong grains, uint shift, ulong offset, uint size)
{
    for (ulong i = offset >> shift; i < grains && i << shift < offset + size; i++)
        ((__global uchar *)c->bulk)[map + i] = 1;
}
