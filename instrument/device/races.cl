// Data races. Each grain of writable shared memory has one 64-bit word:
//
//   bits 0-2   the kinds of access in the current epoch
//   bits 3-5   the kinds of access ever, which is what other groups conflict with
//   bit  6     several work-items took part in this epoch
//   bit  7     several groups have taken part
//   bits 8-25  a hash of the last value stored
//   the rest   the last work-item to change the word, and above it the epoch

#pragma OPENCL EXTENSION cl_khr_int64_base_atomics : enable

#define CLDBG_MANY_ITEMS 64u
#define CLDBG_MANY_GROUPS 128u
#define CLDBG_TAG_MASK 0x3ffff00u
#define CLDBG_RACER_SHIFT 26

CLDBG_HOT uint cldbg_mix(uint hash, ulong bits) { return (uint)((bits ^ hash) * 0x9e3779b97f4a7c15ul >> 32) + (uint)bits; }

CLDBG_HOT uint cldbg_mix_bytes(__private const uchar *bytes, uint size)
{
    uint hash = 0;
    for (uint i = 0; i < size; i++)
        hash = cldbg_mix(hash, bytes[i]);
    return hash;
}

// access is a kind and, for a write, its tag. Returns those of kinds that it conflicts with.
CLDBG_HOT uint cldbg_conflicts(uint access, uint kinds, uint tag)
{
    uint kind = access & 7;
    return kinds & (kind == CLDBG_WRITE && (access & CLDBG_TAG_MASK) != tag ? 7 : ~kind);
}

// Returns the word after an access, and adds to verdict what the access found.
CLDBG_HOT ulong cldbg_after(ulong old, uint access, ulong stamp, uint lane_bits, uint racer_bits, __private uint *verdict)
{
    uint kind = access & 7, state = (uint)old & (CLDBG_TAG_MASK | 255), others = 0;
    ulong differs = (old ^ stamp) >> CLDBG_RACER_SHIFT, racer = differs & ((1ul << racer_bits) - 1);
    if (old == 0) {
    } else if (state & CLDBG_MANY_GROUPS || racer >> lane_bits) {
        others = state >> 3 & 7;
        state |= CLDBG_MANY_GROUPS;
        stamp = old >> CLDBG_RACER_SHIFT << CLDBG_RACER_SHIFT;
    } else if (differs >> racer_bits) {
        state &= ~(7 | CLDBG_MANY_ITEMS);
    } else if (state & CLDBG_MANY_ITEMS || racer) {
        others = state & 7;
        state |= CLDBG_MANY_ITEMS;
        stamp = old >> CLDBG_RACER_SHIFT << CLDBG_RACER_SHIFT;
    }
    *verdict = (cldbg_conflicts(access, others, state & CLDBG_TAG_MASK) ? CLDBG_SUSPECT_FAULT : 0) |
               (kind != CLDBG_WRITE && !(state >> 3 & CLDBG_WRITE) ? CLDBG_SUSPECT_UNSET : 0);
    if (kind == CLDBG_WRITE)
        state = (state & 255) | (access & CLDBG_TAG_MASK);
    return stamp | state | kind | kind << 3;
}

#define CLDBG_UPDATE(name, space, swap)                                                                           \
    static uint name(volatile space ulong *word, uint access, ulong stamp, uint lane_bits, uint racer_bits) \
    {                                                                                                       \
        uint verdict;                                                                                       \
        for (ulong old = *word;;) {                                                                         \
            ulong next = cldbg_after(old, access, stamp, lane_bits, racer_bits, &verdict);                  \
            ulong found = next == old ? old : swap(word, old, next);                                \
            if (found == old)                                                                               \
                return verdict;                                                                             \
            old = found;                                                                                    \
        }                                                                                                   \
    }
CLDBG_UPDATE(cldbg_update_global, __global, atom_cmpxchg)
CLDBG_UPDATE(cldbg_update_area, CLDBG_AREA, atom_cmpxchg)

#if CLDBG_ROUGH
// A quick survey need only suspect, so it keeps two stamps in a local word: of the last write, and of the
// epoch's reads. One exchange updates either. Equal stores and an epoch that wraps are suspected needlessly.
#define CLDBG_STAMP (CLDBG_WRITE << 3) // in each stamp, as cldbg_touch expects
#define CLDBG_STAMP_LANES (0x1fffu << 5)
#define CLDBG_STAMP_MANY 1u

CLDBG_HOT bool cldbg_rivals(uint stamp, uint other)
{
    return stamp != other && !((stamp ^ other) & ~(CLDBG_STAMP_LANES | CLDBG_STAMP_MANY));
}

CLDBG_HOT uint cldbg_stamp(volatile __local uint *stamps, uint kind, uint epoch, uint lane)
{
    uint stamp = epoch << 18 | lane << 5 | CLDBG_STAMP, many = epoch << 18 | CLDBG_STAMP | CLDBG_STAMP_MANY;
    if (kind == CLDBG_WRITE) {
        uint writer = atomic_xchg(stamps, stamp);
        return cldbg_rivals(stamp, writer) | cldbg_rivals(stamp, stamps[1]) ? CLDBG_SUSPECT_FAULT : 0;
    }
    uint readers = stamps[1];
    if (readers != stamp && readers != many && cldbg_rivals(stamp, atomic_xchg(stamps + 1, stamp)))
        stamps[1] = many;
    uint writer = stamps[0];
    return (cldbg_rivals(stamp, writer) ? CLDBG_SUSPECT_FAULT : 0) | (writer ? 0 : CLDBG_SUSPECT_UNSET);
}
#endif

#if CLDBG_DETAIL
// A second run, told of each race's grain and one of its accesses, finds the first access that conflicts with it.
CLDBG_COLD void cldbg_explain(__global const ulong *params, __global uint *out, ulong grain, ulong racer,
                              uint lane_bits, uint epoch, uint access, uint item, uint site)
{
    __global const ulong *watch = params + params[CLDBG_P_LIST];
    for (uint i = 0; i < params[CLDBG_P_LIST_LENGTH]; i += 3) {
        if (watch[i] != grain || watch[i + 1] == racer)
            continue;
        uint known = (uint)watch[i + 2];
        bool together = (watch[i + 1] ^ racer) >> lane_bits == 0;
        if (together ? epoch != watch[i + 2] >> 32 : grain >> 63)
            continue;
        if (!cldbg_conflicts(access, known & 7, known & CLDBG_TAG_MASK))
            continue;
        volatile __global ulong *best = (volatile __global ulong *)(out + CLDBG_O_PARTNERS) + i / 3;
        ulong mine = ~((ulong)item << 32 | site);
        for (ulong old = *best; mine > old; old = *best)
            atom_cmpxchg(best, old, mine);
    }
}
#endif

// Notes an access. An asynchronous copy counts as a work-item of its own, and its tag is its event.
CLDBG_BULKY void cldbg_race(CLDBG_C, uint site, cldbg_object o, ulong offset, uint size, uint kind, uint hash, bool copy)
{
    if (!(o.traits & CLDBG_RACES) || c->muted)
        return;
    bool is_local = cldbg_space(o) == CLDBG_LOCAL;
    uint shift = o.traits & 15, access = kind | ((copy ? (uint)clz(c->copy_event) << 8 : hash) & CLDBG_TAG_MASK);
    uint epoch = is_local ? c->local_epoch : c->global_epoch;
    uint racer_bits = is_local ? 16 : c->racer_bits, lane_bits = is_local ? 16 : c->lane_bits;
    ulong racer = copy ? c->racer - c->lane + c->group_size : c->racer;
    ulong stamp = ((ulong)epoch << racer_bits | (is_local ? (copy ? c->group_size : c->lane) : racer)) << CLDBG_RACER_SHIFT;
    ulong first = (uint)o.shadow + (offset >> shift);
    for (uint i = 0; i < (size + (1u << shift) - 1) >> shift; i++) {
#if CLDBG_DETAIL
        if (c->params[CLDBG_P_LIST_LENGTH]) {
            cldbg_explain(c->params, c->out, (ulong)is_local << 63 | (first + i), racer, c->lane_bits, epoch, access, c->item, site);
            continue;
        }
#endif
#if CLDBG_ROUGH
        if (is_local) {
            c->suspects |= cldbg_stamp((volatile __local uint *)(c->area + first + i), kind, epoch, c->lane);
            continue;
        }
#endif
        uint verdict, excused = 0;
#if CLDBG_ORDERED
        excused = cldbg_in_order(c, o, offset, first + i, kind, epoch) ? CLDBG_SUSPECT_FAULT : 0;
#endif
        if (is_local) {
            // Most accesses to local memory read what others have read in this epoch.
            ulong settled = ~((0xfffful << CLDBG_RACER_SHIFT) | CLDBG_TAG_MASK | 0x38);
            if (kind == CLDBG_READ && (c->area[first + i] & settled) == ((stamp & settled) | CLDBG_READ | CLDBG_MANY_ITEMS))
                continue;
            verdict = cldbg_update_area(c->area + first + i, access, stamp, lane_bits, racer_bits);
            c->suspects |= verdict & CLDBG_SUSPECT_UNSET;
        } else {
            verdict = cldbg_update_global(c->bulk + first + i, access, stamp, lane_bits, racer_bits);
        }
        if (verdict & CLDBG_SUSPECT_FAULT & ~excused)
            cldbg_fault(c, site, CLDBG_SPOILED_MEMORY | CLDBG_SPOILED_UNSET, 0, cldbg_pack(o, offset + (i << shift)), (ulong)epoch << 32 | access, 0);
    }
}

// Notes an access to local memory that cannot race. It only matters whether the grain has been written.
CLDBG_BULKY void cldbg_touch(CLDBG_C, cldbg_object o, ulong offset, uint size, bool writes)
{
    if (!(o.traits & CLDBG_RACES))
        return;
    uint shift = o.traits & 15, first = (uint)o.shadow + ((uint)offset >> shift);
    for (uint i = 0; i < (size + (1u << shift) - 1) >> shift; i++) {
        if (writes)
            c->area[first + i] = ~0ul << CLDBG_RACER_SHIFT | CLDBG_WRITE << 3;
        else
            c->suspects |= c->area[first + i] & CLDBG_WRITE << 3 ? 0 : CLDBG_SUSPECT_UNSET;
    }
}

// Reports whether local memory is being written by a copy that has not been waited for, which no barrier changes.
CLDBG_HOT bool cldbg_in_flight(CLDBG_C, cldbg_object o, ulong offset)
{
    if (!c->pending || !(o.traits & CLDBG_RACES))
        return false;
    ulong word = c->area[(uint)o.shadow + (offset >> (o.traits & 15))], stamp = word >> CLDBG_RACER_SHIFT;
    return (stamp & 0xffff) == c->group_size && word & CLDBG_WRITE && stamp >> 16 >= c->pending_epoch &&
           stamp >> 16 < c->local_epoch && c->pending << (word >> 8 & 63) >> 63;
}
