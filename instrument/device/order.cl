// Order that is built from atomics: locks, flags and tickets. A kernel that waits
// on an atomic and seems to race runs again with this file, which excuses an access
// if each one that it conflicts with was released through a word that it acquired.
//
// A work-item releases its accesses by a fence and then an atomic write, and its
// group's by a barrier and then one. It acquires a word by an atomic that decides
// a branch, and the next barrier passes that on to its group.
//
// A sub-group's barrier, which the race words know nothing of, is followed here too.

#pragma OPENCL EXTENSION cl_khr_int64_base_atomics : enable

enum { CLDBG_NOBODY, CLDBG_ONE_ITEM, CLDBG_ONE_SUB_GROUP, CLDBG_ONE_GROUP, CLDBG_ANYONE };
enum { CLDBG_GRAIN_KEY, CLDBG_ITEM_RELEASE, CLDBG_GROUP_RELEASE, CLDBG_GROUP_ACQUIRE };

// The latest accesses of one kind to a grain.
typedef struct {
    uint who, busy; // how many made them, and how many are here now
    uint group, sub_group, lane, epoch, sub_epoch, barriers, fences;
} cldbg_visit;

// An entry of one hash table. Those of releases and acquires use only parts of their visits.
typedef struct {
    ulong key, word;
    cldbg_visit visits[3];
} cldbg_entry;

typedef volatile __global cldbg_entry *cldbg_entry_ref;
typedef volatile __global cldbg_visit *cldbg_visit_ref;

// Returns null if there is no such entry, or no room for it. Either leaves a race unexcused.
CLDBG_COLD cldbg_entry_ref cldbg_lookup(CLDBG_C, uint role, ulong place, ulong owner, bool creates)
{
    ulong key = ((place * 0x9e3779b97f4a7c15ul ^ owner) * 0xbf58476d1ce4e5b9ul ^ role) * 0x94d049bb133111ebul | 1;
    cldbg_entry_ref table = (cldbg_entry_ref)(c->bulk + c->params[CLDBG_P_ORDER_AT]);
    for (uint probe = 0; probe < 64; probe++) {
        cldbg_entry_ref entry = table + ((key >> 40) + probe & (c->params[CLDBG_P_ORDER_ENTRIES] - 1));
        ulong found = creates ? atom_cmpxchg(&entry->key, 0ul, key) : entry->key;
        if (found == key || !found)
            return found || creates ? entry : 0;
    }
    return 0;
}

CLDBG_HOT ulong cldbg_word_at(CLDBG_C, cldbg_object o, ulong offset)
{
    return cldbg_pack(o, cldbg_space(o) == CLDBG_LOCAL ? c->group << 20 | offset : offset);
}

// Counts a fence or a barrier: first for global memory, then for local.
CLDBG_HOT void cldbg_count(__private uint *counts, uint flags)
{
    counts[0] += (flags & ~CLK_LOCAL_MEM_FENCE) != 0;
    counts[1] += (flags & CLK_LOCAL_MEM_FENCE) != 0;
}

CLDBG_COLD void cldbg_release(CLDBG_C, cldbg_object o, ulong offset)
{
    ulong word = cldbg_word_at(c, o, offset);
    cldbg_entry_ref own = c->fences[0] | c->fences[1] ? cldbg_lookup(c, CLDBG_ITEM_RELEASE, word, c->group << 16 | c->lane, true) : 0;
    if (own) {
        own->visits[0].fences = c->fences[0];
        own->visits[1].fences = c->fences[1];
    }
    cldbg_entry_ref shared = c->fences[0] && c->barriers ? cldbg_lookup(c, CLDBG_GROUP_RELEASE, word, c->group, true) : 0;
    if (shared)
        shared->visits[0].barriers = c->barriers;
    mem_fence(CLK_GLOBAL_MEM_FENCE);
}

CLDBG_COLD void cldbg_acquire(CLDBG_C, cldbg_object o, ulong offset)
{
    ulong word = cldbg_word_at(c, o, offset);
    for (uint i = 0; i < CLDBG_HELD; i++)
        if (c->held[i] == word)
            return;
    uint slot = c->acquires++ % CLDBG_HELD;
    c->held[slot] = word;
    cldbg_entry_ref shared = CLDBG_MEETS ? cldbg_lookup(c, CLDBG_GROUP_ACQUIRE, slot, c->group, true) : 0;
    if (shared && shared->word != word) {
        shared->visits[0].barriers = c->barriers;
        shared->word = word;
    }
}

// Returns the i-th word that the work-item or its group has acquired, or 0.
CLDBG_COLD ulong cldbg_acquired(CLDBG_C, uint i)
{
    if (i < CLDBG_HELD)
        return c->held[i];
    cldbg_entry_ref shared = cldbg_lookup(c, CLDBG_GROUP_ACQUIRE, i - CLDBG_HELD, c->group, false);
    return shared && shared->visits[0].barriers < c->barriers ? shared->word : 0;
}

CLDBG_COLD bool cldbg_released(CLDBG_C, cldbg_visit_ref v, ulong word, bool is_local)
{
    cldbg_entry_ref own = v->who == CLDBG_ONE_ITEM ? cldbg_lookup(c, CLDBG_ITEM_RELEASE, word, (ulong)v->group << 16 | v->lane, false) : 0;
    if (own && own->visits[is_local].fences > v->fences)
        return true;
    cldbg_entry_ref shared = is_local || v->who == CLDBG_ANYONE ? 0 : cldbg_lookup(c, CLDBG_GROUP_RELEASE, word, v->group, false);
    return shared && shared->visits[0].barriers > v->barriers;
}

// Reports whether earlier accesses are sure to be over. Atomic ones are, if their own word has been acquired.
CLDBG_COLD bool cldbg_over(CLDBG_C, cldbg_visit_ref v, uint epoch, bool is_local, ulong atomic_word)
{
    uint who = v->who;
    if (who == CLDBG_NOBODY)
        return true;
    if (who != CLDBG_ANYONE && v->group == c->group && (v->epoch != epoch || (who == CLDBG_ONE_ITEM && v->lane == c->lane)))
        return true;
    if (who <= CLDBG_ONE_SUB_GROUP && v->group == c->group && v->sub_group == CLDBG_SUB_GROUP && v->sub_epoch != c->sub_epochs[is_local])
        return true;
    for (uint i = 0; i < (CLDBG_MEETS ? 2 : 1) * CLDBG_HELD; i++) {
        ulong word = cldbg_acquired(c, i);
        if (word && (word == atomic_word || cldbg_released(c, v, word, is_local)))
            return true;
    }
    return false;
}

// Notes an access to a grain, and reports whether all that it conflicts with came before.
CLDBG_COLD bool cldbg_in_order(CLDBG_C, cldbg_object o, ulong offset, ulong grain, uint kind, uint epoch)
{
    bool is_local = cldbg_space(o) == CLDBG_LOCAL, in_order = true;
    cldbg_entry_ref entry = cldbg_lookup(c, CLDBG_GRAIN_KEY, grain, is_local ? c->group + 1 : 0, true);
    if (!entry)
        return false;
    cldbg_visit_ref own = entry->visits + kind / 2;
    bool crowded = atomic_inc(&own->busy) != 0;
    mem_fence(CLK_GLOBAL_MEM_FENCE);
    for (uint other = CLDBG_READ; other <= CLDBG_ATOMIC; other *= 2) {
        cldbg_visit_ref v = entry->visits + other / 2;
        if (other != kind || kind == CLDBG_WRITE)
            in_order &= !(other == kind ? crowded : v->busy) &&
                        cldbg_over(c, v, epoch, is_local, other == CLDBG_ATOMIC ? cldbg_word_at(c, o, offset) : 0);
    }
    if (kind == CLDBG_WRITE && in_order)
        entry->visits[0].who = entry->visits[1].who = entry->visits[2].who = CLDBG_NOBODY;

    // Each of a crowd compares itself with the one before it.
    uint who = own->who;
    bool replaces = !crowded && cldbg_over(c, own, epoch, is_local, 0);
    bool same_group = atomic_xchg(&own->group, (uint)c->group) == c->group;
    bool same_sub_group = atomic_xchg(&own->sub_group, CLDBG_SUB_GROUP) == CLDBG_SUB_GROUP;
    if (replaces)
        atomic_cmpxchg(&own->who, who, CLDBG_ONE_ITEM);
    else
        who = !same_group ? CLDBG_ANYONE : same_sub_group ? CLDBG_ONE_SUB_GROUP : CLDBG_ONE_GROUP;
    if (!replaces || own->busy > 1)
        atomic_max(&own->who, who);
    own->lane = c->lane;
    own->epoch = epoch;
    own->sub_epoch = c->sub_epochs[is_local];
    own->barriers = c->barriers;
    own->fences = c->fences[is_local];
    mem_fence(CLK_GLOBAL_MEM_FENCE);
    atomic_dec(&own->busy);
    return in_order;
}
