// Adds to a digest.
CLDBG_HOT void cldbg_digest(CLDBG_C, ulong bits)
{
    ulong mixed = (bits ^ c->where) * 0x9e3779b97f4a7c15ul;
    c->where = (uint)(mixed >> 32) + (uint)mixed * CLDBG_HASH_PRIME + 1;
}
