// Claims, by which a quick survey suspects races in global memory.
//
// Each grain has a 32-bit word, into which every access ORs the code of its work-item, and a write also the top bit.
// The code is Berger's: the id, and above it the number of zeros in the id. No code has all the ones of another,
// so any bit beyond its own tells a work-item that another has been there.
// Equal stores, and accesses that a barrier orders, are suspected needlessly.

#define CLDBG_CLAIM_WRITTEN 0x80000000u

CLDBG_HOT uint cldbg_claim_of(uint item) { return item | (CLDBG_CLAIM_BITS - popcount(item)) << CLDBG_CLAIM_BITS; }

CLDBG_BULKY void cldbg_claim(CLDBG_C, cldbg_object o, ulong offset, uint size, bool writes)
{
    if (!(o.traits & CLDBG_CLAIMED))
        return;
    __global uint *words = (__global uint *)(c->bulk + (uint)o.shadow) + (offset >> (o.traits & 15));
    uint own = cldbg_claim_of(c->item), written = writes ? CLDBG_CLAIM_WRITTEN : 0;
    for (uint i = 0; i < size >> (o.traits & 15); i++) {
        // No atomic is needed if it would add nothing, or if several have read, so that any write is suspected. An old value will do.
        uint seen = words[i];
        bool crowded = seen && seen < CLDBG_CLAIM_WRITTEN && seen != cldbg_claim_of(seen & ((1u << CLDBG_CLAIM_BITS) - 1));
        if (!((own | written) & ~seen) || (crowded && !writes))
            continue;
        uint old = atomic_or(words + i, own | written);
        bool others = old & ~own & ~CLDBG_CLAIM_WRITTEN, conflicts = (old | written) & CLDBG_CLAIM_WRITTEN;
        c->suspects |= others & conflicts & !cldbg_is_muted(c) ? CLDBG_SUSPECT_FAULT : 0;
    }
}
