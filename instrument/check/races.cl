// Data races. Each grain of writable shared memory has one 64-bit word. From its lowest bit, it holds:
//
//   4 bits   the kinds of access in the current epoch
//   4 bits   the kinds of access ever, which is what other groups conflict with
//   4 bits   the flags below
//   the racer, which is the last work-item to change the word
//   the low bits of the epoch
//   the tag of the last store, in up to 32 bits
//
// Stores agree if their tags do. A write's tag is a hash of the grain's bytes, and an atomic's says its size.

#if CLDBG_ATOMICS64
#pragma OPENCL EXTENSION cl_khr_int64_base_atomics : enable
#endif

#define CLDBG_STORES (CLDBG_WRITE | CLDBG_ATOMIC)
#define CLDBG_EVER_SHIFT 4
#define CLDBG_MANY_ITEMS 0x100u  // several work-items took part in this epoch
#define CLDBG_MANY_GROUPS 0x200u // several groups have taken part
#define CLDBG_MIXED_NOW 0x400u   // the stores of this epoch disagree
#define CLDBG_MIXED_EVER 0x800u  // no store of another group can agree with all so far
#define CLDBG_LOCKED 0x1000u     // only on a device without 64-bit atomics: the word is being changed
#define CLDBG_RACER_SHIFT (CLDBG_ATOMICS64 ? 12 : 13)
#define CLDBG_STATE ((1u << CLDBG_RACER_SHIFT) - 1)

// A verdict holds the kinds that an access conflicts with, CLDBG_UNPROVEN, and these.
#define CLDBG_UNWRITTEN 0x100u
#define CLDBG_GAVE_UP 0x200u

CLDBG_HOT void cldbg_begin_races(CLDBG_C)
{
    c->racer_bits = c->params[CLDBG_P_RACER_BITS];
    c->racer = c->group << c->lane_bits | c->lane;
}

// Where the fields of a word lie. The group is the upper part of the racer, and local memory has none.
typedef struct { ulong racer, group, epoch, tag; } cldbg_masks;

// The epoch gets up to 12 bits if it can change, but leaves the tag 18 however large the launch is.
CLDBG_HOT cldbg_masks cldbg_masks_of(CLDBG_C, bool is_local)
{
    int epoch_shift = CLDBG_RACER_SHIFT + (is_local ? c->lane_bits : c->racer_bits);
    int epoch_bits = is_local || CLDBG_GLOBAL_EPOCHS ? clamp(64 - 18 - epoch_shift, 1, 12) : 0;
    cldbg_masks m;
    m.racer = (1ul << epoch_shift) - (1ul << CLDBG_RACER_SHIFT);
    m.group = m.racer & ~0ul << (CLDBG_RACER_SHIFT + c->lane_bits);
    m.tag = ~0ul << max(32, epoch_shift + epoch_bits);
    m.epoch = ~0ul << epoch_shift & ~m.tag;
    return m;
}

// Moves a number up to the field that has this mask. Its high bits may then lie outside.
CLDBG_HOT ulong cldbg_to_field(ulong number, ulong mask) { return number * (mask & -mask); }

CLDBG_HOT ulong cldbg_word_index(cldbg_object o, ulong offset) { return (uint)o.shadow + (offset >> (o.traits & 15)) * CLDBG_GRAIN_WORDS; }

// Different values of up to four bytes have different hashes.
CLDBG_HOT uint cldbg_hash(__private const uchar *bytes, uint size)
{
    typedef ushort __attribute__((may_alias)) any_ushort;
    typedef uint __attribute__((may_alias)) any_uint;
    if (size <= 4)
        return (size == 1 ? *bytes : size == 2 ? *(__private const any_ushort *)bytes : *(__private const any_uint *)bytes) * 0x9e3779b1u;
    ulong hash = 0;
    for (uint i = 0; i < size / 4; i++)
        hash = (rotate(hash, 32ul) ^ ((__private const any_uint *)bytes)[i]) * 0x9e3779b97f4a7c15ul;
    return hash >> 32;
}

// Returns those of kinds that an access conflicts with.
CLDBG_HOT uint cldbg_conflicts(uint kind, uint kinds, bool agrees)
{
    if (kind == CLDBG_READ)
        return kinds & CLDBG_STORES;
    if (kind == CLDBG_PEEK)
        return kinds & (agrees ? CLDBG_WRITE : CLDBG_STORES);
    if (kind == CLDBG_ATOMIC)
        return agrees ? kinds & (CLDBG_READ | CLDBG_WRITE) : kinds;
    return agrees ? kinds & ~CLDBG_WRITE : kinds;
}

// Returns the word after an access, whose stamp holds its racer, epoch and tag.
CLDBG_HOT ulong cldbg_after(ulong old, uint access, ulong stamp, cldbg_masks m, __private uint *verdict)
{
    uint kind = access & CLDBG_KINDS, state = (uint)old & CLDBG_STATE, ever = state >> CLDBG_EVER_SHIFT & CLDBG_KINDS;
    ulong differs = old ^ stamp;
    bool stores = kind & CLDBG_STORES, narrow = access & CLDBG_GROUP_SCOPE, new_tag = stores && differs & m.tag;

    // Most accesses are a grain's first.
    if (old == 0 && !narrow) {
        *verdict = kind == CLDBG_WRITE ? 0 : CLDBG_UNWRITTEN;
        return stamp | kind | kind << CLDBG_EVER_SHIFT;
    }

    uint others = 0, crowd = 0;
    bool mixed = false, out_of_scope = false;
    if (old == 0) {
    } else if (state & CLDBG_MANY_GROUPS || differs & m.group) {
        others = ever;
        crowd = CLDBG_MANY_GROUPS;
        mixed = state & CLDBG_MIXED_EVER;
        out_of_scope = narrow;
    } else if (differs & m.epoch || !(state & CLDBG_KINDS)) {
        state &= ~(CLDBG_KINDS | CLDBG_MANY_ITEMS | CLDBG_MIXED_NOW);
    } else if (state & CLDBG_MANY_ITEMS || differs & m.racer) {
        others = state & CLDBG_KINDS;
        crowd = CLDBG_MANY_ITEMS;
        mixed = state & CLDBG_MIXED_NOW;
    }
    *verdict = cldbg_conflicts(kind, others, !mixed && !out_of_scope && !(new_tag && others & CLDBG_STORES));
    // The word does not say who of a crowd did what, so the conflict may be with this work-item's own access.
    if (state & crowd && (mixed || popcount(others) > 1))
        *verdict |= CLDBG_UNPROVEN;
    if (kind != CLDBG_WRITE && !(ever & CLDBG_WRITE))
        *verdict |= CLDBG_UNWRITTEN;

    if (new_tag && state & CLDBG_STORES)
        state |= CLDBG_MIXED_NOW;
    if ((new_tag && ever & CLDBG_STORES) || (narrow && stores))
        state |= CLDBG_MIXED_EVER;
    state |= crowd | kind | (narrow && !stores ? CLDBG_READ : kind) << CLDBG_EVER_SHIFT;
    // A copy's read of local memory leaves its tag too, for cldbg_in_flight.
    bool tags = stores || (access & CLDBG_COPY && !(state & CLDBG_STORES) && stamp & m.tag);
    return ((tags ? stamp : old) & m.tag) | ((crowd ? old : stamp) & (m.racer | m.epoch)) | state;
}

#if CLDBG_ATOMICS64
#define CLDBG_UPDATE(name, space)                                                         \
    static uint name(volatile space ulong *word, uint access, ulong stamp, cldbg_masks m) \
    {                                                                                     \
        uint verdict;                                                                     \
        for (ulong old = *word;;) {                                                       \
            ulong next = cldbg_after(old, access, stamp, m, &verdict);                    \
            ulong found = next == old ? old : atom_cmpxchg(word, old, next);              \
            if (found == old)                                                             \
                return verdict;                                                           \
            old = found;                                                                  \
        }                                                                                 \
    }
#else
// The low half locks the word. Each round takes the lock and frees it, so lanes that run in step cannot block each other.
// The rounds are counted, since some drivers end a long loop without a word.
#define CLDBG_UPDATE(name, space)                                                         \
    static uint name(volatile space ulong *word, uint access, ulong stamp, cldbg_masks m) \
    {                                                                                     \
        volatile space uint *low = (volatile space uint *)word, *high = low + 1;          \
        uint result = CLDBG_GAVE_UP, verdict;                                             \
        for (uint tries = 0; tries < 4096 && result == CLDBG_GAVE_UP; tries++) {          \
            uint seen = atomic_or(low, 0u);                                               \
            ulong old = upsample(atomic_or(high, 0u), seen);                              \
            bool usable = !(seen & CLDBG_LOCKED);                                         \
            ulong next = cldbg_after(old, access, stamp, m, &verdict);                    \
            if (usable && next == old) {                                                  \
                result = atomic_or(low, 0u) == seen ? verdict : result;                   \
            } else if (usable && atomic_cmpxchg(low, seen, seen | CLDBG_LOCKED) == seen) { \
                bool same = atomic_cmpxchg(high, (uint)(old >> 32), (uint)(next >> 32)) == old >> 32; \
                mem_fence(CLDBG_ALL_FENCES);                                              \
                atomic_xchg(low, same ? (uint)next : seen);                               \
                result = same ? verdict : result;                                         \
            }                                                                             \
        }                                                                                 \
        return result;                                                                    \
    }
#endif
CLDBG_UPDATE(cldbg_update_global, __global)
CLDBG_UPDATE(cldbg_update_area, CLDBG_AREA)

#if CLDBG_GRAIN_WORDS > 1
// Epochs whose low bits are equal look like one, which can only invent a race. After such a race each grain gets a
// second word, with the last epoch that touched it and a bit that flips at each new one. That bit stands for the epoch.
#define CLDBG_COUNT_EPOCH(name, space)                                        \
    static uint name(volatile space ulong *word, uint epoch)                  \
    {                                                                         \
        volatile space uint *last = (volatile space uint *)word;              \
        uint old = *last;                                                     \
        if ((old & ~1u) == epoch << 1)                                        \
            return old & 1;                                                   \
        uint next = epoch << 1 | (~old & 1), found = atomic_cmpxchg(last, old, next); \
        return (found == old ? next : found) & 1;                             \
    }
CLDBG_COUNT_EPOCH(cldbg_count_global_epoch, __global)
CLDBG_COUNT_EPOCH(cldbg_count_area_epoch, CLDBG_AREA)
#endif

#if CLDBG_STAMPS
// A quick survey need only suspect, so it keeps two stamps in a local word: of the last write, and of the
// epoch's reads. One exchange updates either. Equal stores and an epoch that wraps are suspected needlessly.
#define CLDBG_STAMP (CLDBG_WRITE << CLDBG_EVER_SHIFT) // in each stamp, as cldbg_touch expects
#define CLDBG_STAMP_LANES (0x1fffu << 6)
#define CLDBG_STAMP_MANY 1u

CLDBG_HOT bool cldbg_rivals(uint stamp, uint other)
{
    return stamp != other && !((stamp ^ other) & ~(CLDBG_STAMP_LANES | CLDBG_STAMP_MANY));
}

#if CLDBG_ONE_THREAD
// One thread runs the group, so only the lanes of a vector can exchange at once. Of those, all but one then find a rival's stamp.
CLDBG_HOT uint cldbg_exchange(volatile __local uint *word, uint stamp)
{
    uint old = *word;
    *word = stamp;
    uint now = *word;
    return now == stamp ? old : now;
}
#else
#define cldbg_exchange atomic_xchg
#endif

CLDBG_HOT uint cldbg_stamp(volatile __local uint *stamps, uint kind, uint epoch, uint lane)
{
    uint stamp = epoch << 19 | lane << 6 | CLDBG_STAMP, many = epoch << 19 | CLDBG_STAMP | CLDBG_STAMP_MANY;
    if (kind == CLDBG_WRITE) {
        uint writer = cldbg_exchange(stamps, stamp);
        return cldbg_rivals(stamp, writer) | cldbg_rivals(stamp, stamps[1]) ? CLDBG_SUSPECT_FAULT : 0;
    }
    uint readers = stamps[1];
    if (readers != stamp && readers != many && cldbg_rivals(stamp, cldbg_exchange(stamps + 1, stamp)))
        stamps[1] = many;
    uint writer = stamps[0];
    return (cldbg_rivals(stamp, writer) ? CLDBG_SUSPECT_FAULT : 0) | (writer ? 0 : CLDBG_SUSPECT_UNSET);
}
#endif

#if CLDBG_DETAIL
// c->passed counts the barriers so far, above the number of the last.
CLDBG_HOT void cldbg_pass_barrier(CLDBG_C, uint number) { c->passed = ((c->passed >> CLDBG_BARRIER_BITS) + 1) << CLDBG_BARRIER_BITS | number; }

// A second run, told of each race's grain and one of its accesses, finds the first access that conflicts with it.
// If the group passed barriers between the two, the answer's top bits number the last, which failed to order them.
CLDBG_COLD void cldbg_explain(__global const ulong *params, __global uint *out, ulong grain, ulong racer,
                              uint lane_bits, uint epoch, uint access, uint tag, uint passed, uint item, uint site)
{
    typedef struct { ulong grain, racer; uint access, epoch, tag, passed; } watch;
    __global const watch *watches = (__global const watch *)(params + params[CLDBG_P_LIST]);
    for (uint i = 0; i < params[CLDBG_P_LIST_LENGTH] * sizeof(ulong) / sizeof(watch); i++) {
        __global const watch *known = watches + i;
        if (known->grain != grain || known->racer == racer)
            continue;
        bool together = (known->racer ^ racer) >> lane_bits == 0;
        if (together ? epoch != known->epoch : grain >> 63)
            continue;
        bool in_scope = together || !((access | known->access) & CLDBG_GROUP_SCOPE);
        bool tags_differ = access & CLDBG_STORES && known->access & CLDBG_STORES && tag != known->tag;
        if (!cldbg_conflicts(access & CLDBG_KINDS, known->access & CLDBG_KINDS, in_scope && !tags_differ))
            continue;
        uint later = (int)(passed - known->passed) > 0 ? passed : known->passed;
        uint answer = site | (together && passed != known->passed ? later << (32 - CLDBG_BARRIER_BITS) : 0);
#if CLDBG_ATOMICS64
        volatile __global ulong *best = (volatile __global ulong *)(out + CLDBG_O_RIVALS) + i;
        ulong mine = ~((ulong)item << 32 | answer);
        for (ulong old = *best; mine > old; old = *best)
            atom_cmpxchg(best, old, mine);
#else
        volatile __global uint *first = out + CLDBG_O_RIVALS + 2 * i;
        if (atomic_cmpxchg(first + 1, 0u, ~item) == 0)
            first[0] = ~answer;
#endif
    }
}
#endif

// In local memory a copy's tag is the number of its event, in the bits that every race word keeps.
CLDBG_HOT uint cldbg_event_tag(uint number) { return (number + 1) << 14; }

// Notes an access. A store gives its bytes: each grain's own if width is 0, or else that many which stand for every grain.
// An asynchronous copy counts as a work-item of its own.
CLDBG_BULKY void cldbg_race(CLDBG_C, uint site, cldbg_object o, ulong offset, uint size, uint access, __private const uchar *bytes, uint width)
{
    if (!(o.traits & CLDBG_RACES) || cldbg_is_muted(c))
        return;
    bool is_local = cldbg_space(o) == CLDBG_LOCAL, copy = access & CLDBG_COPY;
    uint grain = 1u << (o.traits & 15), kind = access & CLDBG_KINDS, epoch = cldbg_epoch(c, o);
    uint lane = copy ? c->group_size : c->lane;
    ulong racer = c->racer - c->lane + lane;
    cldbg_masks m = cldbg_masks_of(c, is_local);
    if (is_local)
        access &= ~CLDBG_GROUP_SCOPE;
    for (uint at = 0; at < size; at += grain) {
        ulong index = cldbg_word_index(o, offset + at);
#if CLDBG_STAMPS
        if (is_local) {
            c->suspects |= cldbg_stamp((volatile __local uint *)(c->area + index), kind, epoch, c->lane);
            continue;
        }
#endif
        uint tag = 0;
        if (copy && is_local)
            tag = cldbg_event_tag(cldbg_event_number(c, c->copy_event));
        else if (kind & CLDBG_STORES)
            tag = width ? cldbg_hash(bytes, width) : cldbg_hash(bytes + at, grain);
#if CLDBG_DETAIL
        if (c->params[CLDBG_P_LIST_LENGTH]) {
            cldbg_explain(c->params, c->out, (ulong)is_local << 63 | index, racer, c->lane_bits, epoch, access, tag, c->passed, c->item, site);
            continue;
        }
#endif
#if CLDBG_ORDERED
        cldbg_disorder disorder = cldbg_order(c, o, offset, index, access, lane);
#endif
        uint verdict, count = epoch;
#if CLDBG_GRAIN_WORDS > 1
        count = is_local ? cldbg_count_area_epoch(c->area + index + 1, epoch) : cldbg_count_global_epoch(c->bulk + index + 1, epoch);
#endif
        ulong stamp = ((ulong)tag << 32 & m.tag) | (cldbg_to_field(count, m.epoch) & m.epoch) | (racer << CLDBG_RACER_SHIFT & m.racer);
        if (is_local) {
            // Most accesses to local memory read what others have read in this epoch.
            ulong settled = (stamp & m.epoch) | CLDBG_READ | CLDBG_MANY_ITEMS;
            if (kind == CLDBG_READ && !copy && (c->area[index] & (m.epoch | CLDBG_KINDS | CLDBG_MANY_ITEMS)) == settled)
                continue;
            verdict = cldbg_update_area(c->area + index, access, stamp, m);
            c->suspects |= verdict & CLDBG_UNWRITTEN ? CLDBG_SUSPECT_UNSET : 0;
        } else {
            // Many accesses to global memory do what several groups have done, and nothing else.
            ulong telling = (kind & CLDBG_STORES ? m.tag : 0) | CLDBG_MANY_GROUPS | CLDBG_MIXED_EVER | CLDBG_KINDS << CLDBG_EVER_SHIFT;
            ulong settled = (stamp & m.tag) | CLDBG_MANY_GROUPS | kind << CLDBG_EVER_SHIFT;
            if (!(access & CLDBG_GROUP_SCOPE) && (*(volatile __global ulong *)(c->bulk + index) & telling) == settled)
                continue;
            verdict = cldbg_update_global(c->bulk + index, access, stamp, m);
        }
        if (!CLDBG_ATOMICS64 && verdict & CLDBG_GAVE_UP)
            cldbg_limit(c, CLDBG_LIMIT_CONTENTION);
        if (!(verdict & CLDBG_KINDS))
            continue;
        if (epoch >= 1ul << popcount(m.epoch))
            c->suspects |= CLDBG_SUSPECT_EPOCHS;
#if CLDBG_ORDERED
        if (cldbg_excused(c, o, disorder, verdict))
            continue;
#endif
        // Two stores may differ only because a fault replaced the value of one.
        bool independent = access & CLDBG_UNSPOILABLE && (kind | (verdict & CLDBG_KINDS)) != CLDBG_WRITE;
        uint suppressed_by = independent ? 0 : CLDBG_SPOILED_MEMORY | CLDBG_SPOILED_UNSET;
        cldbg_fault(c, site, suppressed_by, 0, cldbg_pack(o, offset + at), upsample(epoch, access | (verdict & CLDBG_UNPROVEN)), 1);
        cldbg_operand(c, upsample(c->passed, tag));
    }
}

// Notes an access to local memory that cannot race. It only matters whether the grain has been written.
CLDBG_BULKY void cldbg_touch(CLDBG_C, cldbg_object o, ulong offset, uint size, bool writes)
{
    if (!(o.traits & CLDBG_RACES))
        return;
    for (uint at = 0; at < size; at += 1u << (o.traits & 15)) {
        uint index = cldbg_word_index(o, (uint)offset + at);
        if (writes)
            c->area[index] = (CLDBG_STAMPS ? ~0ul << 26 : 0) | CLDBG_WRITE << CLDBG_EVER_SHIFT; // as stamps, of a far epoch
        else
            c->suspects |= c->area[index] & CLDBG_WRITE << CLDBG_EVER_SHIFT ? 0 : CLDBG_SUSPECT_UNSET;
    }
}

// Returns the kinds of access to local memory, by a copy that has not been waited for, that an access conflicts with.
// No barrier changes that. Within one epoch cldbg_race finds it, unless both are copies.
CLDBG_HOT uint cldbg_in_flight(CLDBG_C, cldbg_object o, ulong offset, uint size, uint access)
{
    uint found = 0;
    if (!c->pending || !(o.traits & CLDBG_RACES) || cldbg_space(o) != CLDBG_LOCAL)
        return 0;
    cldbg_masks m = cldbg_masks_of(c, true);
    ulong epoch = cldbg_to_field(cldbg_epoch(c, o), m.epoch);
    for (uint at = 0; at < size; at += 1u << (o.traits & 15)) {
        ulong word = c->area[cldbg_word_index(o, offset + at)];
        uint tag = word >> 32;
        ulong event = 1ul << (tag / cldbg_event_tag(0) - 1) % 64;
        bool pending = (word & m.racer) >> CLDBG_RACER_SHIFT == c->group_size && c->pending & event &&
                       (tag ^ cldbg_event_tag(cldbg_event_number(c, event))) < cldbg_event_tag(0);
        if (pending && (access & CLDBG_COPY ? event != c->copy_event : (word ^ epoch) & m.epoch))
            found |= cldbg_conflicts(access & CLDBG_KINDS, word & CLDBG_KINDS, false);
    }
    return found;
}
