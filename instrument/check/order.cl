// Order that is built from atomics: locks, flags and tickets. A kernel that waits
// on an atomic and seems to race runs again with this file, which excuses an access
// if each one that it conflicts with was released through a word that it acquired.
//
// A work-item releases its accesses by a fence and then an atomic write, and its
// group's by a barrier and then one. It acquires a word by an atomic that decides
// a branch, and the next barrier passes that on to its group.
//
// A sub-group's barrier, which the race words know nothing of, is followed here too.

enum { CLDBG_NOBODY, CLDBG_ONE_ITEM, CLDBG_ONE_SUB_GROUP, CLDBG_ONE_GROUP, CLDBG_ANYONE };
enum { CLDBG_GRAIN_KEY, CLDBG_ITEM_RELEASE, CLDBG_GROUP_RELEASE, CLDBG_GROUP_ACQUIRE };
enum { CLDBG_OVER, CLDBG_MAYBE_OVER, CLDBG_NOT_OVER };

// How many acquired words a work-item remembers.
#define CLDBG_HELD (uint)(sizeof c->held / sizeof(ulong))

// Each release is also noted under this word, which no object has.
#define CLDBG_ANY_WORD 1

// The latest accesses of one kind to a grain.
typedef struct {
    uint who, busy; // how many made them, and how many are here now
    uint group, sub_group, lane, epoch, sub_epoch, barriers, group_fences, device_fences;
} cldbg_visit;

// An entry of one hash table.
typedef struct {
    uint key[2];
    uint unsure; // of a grain: some reads were dropped that may not be over
    uint raced;  // of a grain: it has a finding, so doubts about it need no warning
    uint followers; // of a grain: the plain accesses by those who had acquired it as a word
    union {
        cldbg_visit visits[4];
        struct { uint group_fences[3], device_fences[3], barriers, fenced_at; } release;
        struct { ulong word; uint barriers, hash, displaced; } acquired;
    };
} cldbg_entry;

// The kinds of earlier access that are not ordered before this one, and those of which too little is remembered to tell.
typedef struct {
    uint certain, possible;
    volatile __global cldbg_entry *grain; // null if the table is full
} cldbg_disorder;

typedef volatile __global cldbg_entry *cldbg_entry_ref;
typedef volatile __global cldbg_visit *cldbg_visit_ref;

// Returns null if there is no such entry, or no room for it.
CLDBG_COLD cldbg_entry_ref cldbg_lookup(CLDBG_C, uint role, ulong place, ulong owner, bool creates)
{
    ulong key = ((place * 0x9e3779b97f4a7c15ul ^ owner) * 0xbf58476d1ce4e5b9ul ^ role) * 0x94d049bb133111ebul;
    uint low = (uint)key | 1, high = (uint)(key >> 32) | 1;
    cldbg_entry_ref table = (cldbg_entry_ref)(c->bulk + c->params[CLDBG_P_ORDER_AT]);
    for (uint probe = 0; probe < 64; probe++) {
        cldbg_entry_ref entry = table + ((key >> 40) + probe & (c->params[CLDBG_P_ORDER_ENTRIES] - 1));
        // The key is claimed half by half, since a device may lack 64-bit atomics.
        uint found = creates ? atomic_cmpxchg(entry->key, 0u, low) : entry->key[0];
        if (!found && !creates)
            return 0;
        if (found && found != low)
            continue;
        found = creates ? atomic_cmpxchg(entry->key + 1, 0u, high) : entry->key[1];
        if (found == high || (!found && creates))
            return entry;
    }
    if (creates)
        c->out[CLDBG_O_ORDER_FULL] = 1;
    return 0;
}

CLDBG_HOT ulong cldbg_word_at(CLDBG_C, cldbg_object o, ulong offset)
{
    return cldbg_pack(o, cldbg_space(o) == CLDBG_LOCAL ? c->group << 20 | offset : offset);
}

// Counts a fence or a barrier, for each memory that it names.
CLDBG_HOT void cldbg_count(__private uint *counts, uint flags)
{
    counts[0] += (flags & CLK_LOCAL_MEM_FENCE) != 0;
    counts[1] += (flags & CLK_GLOBAL_MEM_FENCE) != 0;
    counts[2] += (flags & ~CLDBG_ALL_FENCES) != 0;
}

#define CLDBG_COUNT_OF(o, counts) cldbg_fences_of(o, (counts)[0], (counts)[1], (counts)[2])

CLDBG_HOT void cldbg_fence(CLDBG_C, uint flags, bool reaches_device)
{
    cldbg_count(c->group_fences, flags);
    if (reaches_device && flags & ~CLK_LOCAL_MEM_FENCE) {
        cldbg_count(c->device_fences, flags);
        c->fenced_at = c->barriers;
    }
}

CLDBG_COLD void cldbg_note_release(CLDBG_C, uint role, ulong word, ulong owner)
{
    cldbg_entry_ref entry = cldbg_lookup(c, role, word, owner, true);
    if (!entry)
        return;
    for (uint i = 0; i < 3; i++) {
        atomic_max(&entry->release.group_fences[i], c->group_fences[i]);
        atomic_max(&entry->release.device_fences[i], c->device_fences[i]);
    }
    atomic_max(&entry->release.barriers, c->barriers);
    atomic_max(&entry->release.fenced_at, c->fenced_at);
}

CLDBG_COLD void cldbg_release(CLDBG_C, cldbg_object o, ulong offset)
{
    uint fenced = (c->group_fences[0] ? CLDBG_BY_LOCAL_FENCE : 0) | (c->group_fences[1] ? CLDBG_BY_GLOBAL_FENCE : 0) |
                  (c->group_fences[2] ? CLDBG_BY_IMAGE_FENCE : 0);
    if (!fenced)
        return;
    atomic_or(c->out + CLDBG_O_RELEASED, fenced);
    ulong words[] = {cldbg_word_at(c, o, offset), CLDBG_ANY_WORD};
    for (uint i = 0; i < 2; i++) {
        cldbg_note_release(c, CLDBG_ITEM_RELEASE, words[i], c->group << 16 | c->lane);
        if (c->barriers && c->device_fences[1] | c->device_fences[2])
            cldbg_note_release(c, CLDBG_GROUP_RELEASE, words[i], c->group);
    }
    mem_fence(CLK_GLOBAL_MEM_FENCE);
}

CLDBG_COLD void cldbg_acquire(CLDBG_C, cldbg_object o, ulong offset)
{
    ulong word = cldbg_word_at(c, o, offset);
    c->acquired_at = c->barriers;
    for (uint i = 0; i < CLDBG_HELD; i++)
        if (c->held[i] == word)
            return;
    uint slot = c->acquires++ % CLDBG_HELD;
    c->held[slot] = word;
    cldbg_entry_ref shared = CLDBG_MEETS ? cldbg_lookup(c, CLDBG_GROUP_ACQUIRE, slot, c->group, true) : 0;
    if (shared && shared->acquired.word != word) {
        shared->acquired.barriers = c->barriers;
        shared->acquired.word = word;
        uint hash = (uint)(word * 0x9e3779b97f4a7c15ul >> 32) | 1, displaced = atomic_xchg(&shared->acquired.hash, hash);
        if (displaced && displaced != hash)
            shared->acquired.displaced = 1;
    }
}

// Returns one of the words that a work-item has acquired, or past CLDBG_HELD that its group has. It is 0 for none.
CLDBG_COLD ulong cldbg_acquired(CLDBG_C, uint i, __private bool *forgot)
{
    if (i < CLDBG_HELD)
        return c->held[i];
    cldbg_entry_ref shared = cldbg_lookup(c, CLDBG_GROUP_ACQUIRE, i - CLDBG_HELD, c->group, false);
    *forgot |= shared && shared->acquired.displaced;
    return shared && shared->acquired.barriers < c->barriers ? shared->acquired.word : 0;
}

#define CLDBG_ACQUIRED ((CLDBG_MEETS ? 2 : 1) * CLDBG_HELD)

CLDBG_COLD bool cldbg_has_acquired(CLDBG_C, ulong word)
{
    bool found = false, forgot = false;
    for (uint i = 0; i < CLDBG_ACQUIRED; i++)
        found |= cldbg_acquired(c, i, &forgot) == word;
    return found;
}

// Says whether earlier accesses were released through a word. Of a crowd only the last is known, which leaves a doubt.
CLDBG_COLD uint cldbg_released(CLDBG_C, cldbg_visit_ref v, ulong word, cldbg_object o)
{
    // A group's fence may come before its barrier or after it, but not before the access.
    cldbg_entry_ref shared = cldbg_space(o) == CLDBG_LOCAL ? 0 : cldbg_lookup(c, CLDBG_GROUP_RELEASE, word, v->group, false);
    uint fences = shared ? CLDBG_COUNT_OF(o, shared->release.device_fences) : 0;
    if (fences && shared->release.barriers > v->barriers && (fences > v->device_fences || shared->release.fenced_at > v->barriers))
        return v->who == CLDBG_ANYONE ? CLDBG_MAYBE_OVER : CLDBG_OVER;
    cldbg_entry_ref own = cldbg_lookup(c, CLDBG_ITEM_RELEASE, word, (ulong)v->group << 16 | v->lane, false);
    if (own && (v->group == c->group ? CLDBG_COUNT_OF(o, own->release.group_fences) > v->group_fences
                                     : CLDBG_COUNT_OF(o, own->release.device_fences) > v->device_fences))
        return v->who == CLDBG_ONE_ITEM ? CLDBG_OVER : CLDBG_MAYBE_OVER;
    return CLDBG_NOT_OVER;
}

// Says whether earlier accesses are sure to be over. Atomic ones are, if their own word has been acquired.
CLDBG_COLD uint cldbg_over(CLDBG_C, cldbg_visit_ref v, cldbg_object o, uint lane, ulong atomic_word)
{
    uint who = v->who;
    if (who == CLDBG_NOBODY)
        return CLDBG_OVER;
    if (who != CLDBG_ANYONE && v->group == c->group && (v->epoch != cldbg_epoch(c, o) || (who == CLDBG_ONE_ITEM && v->lane == lane)))
        return CLDBG_OVER;
    if (who <= CLDBG_ONE_SUB_GROUP && v->group == c->group && lane == c->lane && v->sub_group == CLDBG_SUB_GROUP &&
        v->sub_epoch != CLDBG_COUNT_OF(o, c->sub_group_epochs))
        return CLDBG_OVER;
    bool forgot = c->acquires > CLDBG_HELD;
    uint over = *(volatile __global uint *)(c->out + CLDBG_O_ORDER_FULL) ? CLDBG_MAYBE_OVER : CLDBG_NOT_OVER;
    for (uint i = 0; i < CLDBG_ACQUIRED; i++) {
        ulong word = cldbg_acquired(c, i, &forgot);
        // An acquire cannot have seen what the group did after a later barrier. In local memory, only a fence passes it on to the group.
        bool sees = i < CLDBG_HELD ? v->group != c->group || v->barriers <= c->acquired_at : cldbg_space(o) != CLDBG_LOCAL;
        if (word)
            over = min(over, word == atomic_word && sees ? (uint)CLDBG_OVER : cldbg_released(c, v, word, o));
        if (over == CLDBG_OVER)
            return CLDBG_OVER;
    }
    if (forgot && (atomic_word || cldbg_released(c, v, CLDBG_ANY_WORD, o) != CLDBG_NOT_OVER))
        return CLDBG_MAYBE_OVER;
    return over;
}

// Notes an access to a grain by a lane, which for an asynchronous copy is not the work-item's own.
CLDBG_COLD cldbg_disorder cldbg_order(CLDBG_C, cldbg_object o, ulong offset, ulong grain, uint access, uint lane)
{
    uint kind = access & CLDBG_KINDS, plain = CLDBG_READ | CLDBG_WRITE;
    cldbg_entry_ref entry = cldbg_lookup(c, CLDBG_GRAIN_KEY, grain, cldbg_space(o) == CLDBG_LOCAL ? c->group + 1 : 0, true);
    cldbg_disorder disorder = {0, 0, entry};
    if (!entry) {
        disorder.possible = CLDBG_READ | CLDBG_WRITE | CLDBG_ATOMIC | CLDBG_PEEK;
        return disorder;
    }
    if (kind == CLDBG_PEEK)
        c->followers = entry->followers;
    if (kind & plain && cldbg_has_acquired(c, cldbg_word_at(c, o, offset)))
        atomic_inc(&entry->followers);
    cldbg_visit_ref own = entry->visits + (31 - clz(kind));
    bool crowded = atomic_inc(&own->busy) != 0;
    mem_fence(CLK_GLOBAL_MEM_FENCE);
    for (uint i = 0; i < 4; i++) {
        uint other = 1u << i, over = CLDBG_NOT_OVER;
        if (!((kind | other) & (CLDBG_WRITE | CLDBG_ATOMIC)))
            continue;
        bool follows_atomic = other & (CLDBG_ATOMIC | CLDBG_PEEK) && kind & plain;
        if (!(other == kind ? crowded : entry->visits[i].busy))
            over = cldbg_over(c, entry->visits + i, o, lane, follows_atomic ? cldbg_word_at(c, o, offset) : 0);
        disorder.certain |= over == CLDBG_NOT_OVER ? other : 0;
        disorder.possible |= over == CLDBG_MAYBE_OVER || (other == CLDBG_READ && entry->unsure) ? other : 0;
    }
    // Between a swap and the note of its write, another work-item may have seen that write and gone on.
    if (access & CLDBG_BELATED && entry->followers != c->followers) {
        disorder.certain &= ~plain;
        disorder.possible &= ~plain;
    }
    // What may be over counts as over from here on, and is reported as unchecked.
    if (kind == CLDBG_WRITE && !disorder.certain)
        for (uint i = 0; i < 4; i++)
            entry->visits[i].who = CLDBG_NOBODY;

    // Each of a crowd compares itself with the one before it.
    uint who = own->who, sub_group = lane == c->lane ? CLDBG_SUB_GROUP : ~0u;
    uint over = crowded ? CLDBG_NOT_OVER : cldbg_over(c, own, o, lane, 0);
    bool replaces = over == CLDBG_OVER || (over == CLDBG_MAYBE_OVER && kind == CLDBG_READ);
    if (replaces && over != CLDBG_OVER)
        entry->unsure = 1;
    bool same_group = atomic_xchg(&own->group, (uint)c->group) == c->group;
    bool same_sub_group = atomic_xchg(&own->sub_group, sub_group) == sub_group;
    if (replaces)
        atomic_cmpxchg(&own->who, who, CLDBG_ONE_ITEM);
    else
        who = !same_group ? CLDBG_ANYONE : same_sub_group ? CLDBG_ONE_SUB_GROUP : CLDBG_ONE_GROUP;
    if (!replaces || own->busy > 1)
        atomic_max(&own->who, who);
    own->lane = lane;
    own->epoch = cldbg_epoch(c, o);
    own->sub_epoch = CLDBG_COUNT_OF(o, c->sub_group_epochs);
    own->barriers = c->barriers;
    own->group_fences = CLDBG_COUNT_OF(o, c->group_fences);
    own->device_fences = CLDBG_COUNT_OF(o, c->device_fences);
    mem_fence(CLK_GLOBAL_MEM_FENCE);
    atomic_dec(&own->busy);
    return disorder;
}

// Reports whether the conflicts that a race word found are no race, or cannot be called one.
CLDBG_COLD bool cldbg_excused(CLDBG_C, cldbg_object o, cldbg_disorder disorder, uint verdict)
{
    // An ordered write stands for all the accesses before it.
    uint rivals = verdict | CLDBG_WRITE;
    if (disorder.certain & rivals) {
        disorder.grain->raced = 1;
        return false;
    }
    if (!(disorder.possible & rivals) || (disorder.grain && disorder.grain->raced))
        return true;
    // However much was forgotten, nothing orders plain accesses to memory that nobody has released.
    bool released = CLDBG_SUB_GROUP_BARRIERS || *(volatile __global uint *)(c->out + CLDBG_O_RELEASED) & o.traits;
    if (!released && verdict & (CLDBG_READ | CLDBG_WRITE) && !(verdict & CLDBG_UNPROVEN))
        return false;
    cldbg_limit(c, CLDBG_LIMIT_ORDER);
    return true;
}
