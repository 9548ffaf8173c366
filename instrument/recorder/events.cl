// The events of a history, as Trace and Skip both record them. Each of the two defines the first three probes.

CLDBG_HOT bool cldbg_records(CLDBG_C);
CLDBG_HOT void cldbg_write(CLDBG_C, uint word);
CLDBG_HOT void cldbg_remark(CLDBG_C, uint size); // comes before a fault of this many words

CLDBG_EVENT void cldbg_word(CLDBG_C, uint word)
{
    if (!cldbg_records(c))
        return;
    cldbg_write(c, word);
    c->hash = c->hash * CLDBG_HASH_PRIME + word;
}

CLDBG_EVENT void cldbg_pair(CLDBG_C, ulong pair)
{
    cldbg_word(c, (uint)pair);
    cldbg_word(c, (uint)(pair >> 32));
}

// These stay out of the hash, like bytes.
CLDBG_EVENT void cldbg_raw(CLDBG_C, uint word)
{
    if (cldbg_records(c))
        cldbg_write(c, word);
}

CLDBG_EVENT void cldbg_raw2(CLDBG_C, ulong pair)
{
    cldbg_raw(c, (uint)pair);
    cldbg_raw(c, (uint)(pair >> 32));
}

// Padding differs from run to run, so bytes stay out of the hash.
CLDBG_EVENT void cldbg_bytes(CLDBG_C, __private const uchar *bytes, uint size)
{
    // This adds zero. Some compilers make code that faults if they see that every call has one size.
    size += c->quiet;
    for (uint i = 0; i < size && cldbg_records(c); i += 4) {
        uint word = 0;
        for (uint j = 0; j < 4 && i + j < size; j++)
            word |= (uint)bytes[i + j] << 8 * j;
        cldbg_write(c, word);
    }
}

CLDBG_HOT void cldbg_log_failure(CLDBG_C, uint site, ulong a, ulong b, uint operands)
{
    cldbg_remark(c, 5 + 2 * operands);
    cldbg_word(c, site | CLDBG_FAULT_BIT);
    cldbg_pair(c, a);
    cldbg_pair(c, b);
    c->operand = 1;
}

CLDBG_HOT void cldbg_operand(CLDBG_C, ulong bits)
{
    if (c->operand)
        cldbg_pair(c, bits);
}

// Returns room in the group's log for one event, or null.
CLDBG_EVENT __global uint *cldbg_reserve(CLDBG_C, uint size)
{
    if (!c->shares || c->muted || c->barriers < c->params[CLDBG_P_BARRIERS])
        return 0;
    volatile __global uint *used = c->out + CLDBG_O_SHARED_USED;
    size += 2;
    uint at = *used < CLDBG_SHARED_WORDS ? atomic_add(used, size) : CLDBG_SHARED_WORDS;
    if (at + size > CLDBG_SHARED_WORDS) {
        atomic_max(c->out + CLDBG_O_SHARED_LOST, ~c->barriers);
        return 0;
    }
    atomic_max(c->out + CLDBG_O_SHARED_END, at + size);
    __global uint *entry = (__global uint *)c->bulk + CLDBG_WINDOW_WORDS + at;
    entry[0] = c->item;
    entry[1] = c->barriers;
    mem_fence(CLK_GLOBAL_MEM_FENCE | CLK_LOCAL_MEM_FENCE);
    return entry + 2;
}

CLDBG_COLD void cldbg_share_value(__global uint *entry, uint record, ulong pointer, ulong bits, uint size)
{
    entry[0] = record;
    entry[1] = (uint)pointer;
    entry[2] = (uint)(pointer >> 32);
    entry[3] = (uint)bits;
    if (size > 4)
        entry[4] = (uint)(bits >> 32);
}

CLDBG_HOT void cldbg_begin_events(CLDBG_C)
{
    c->focus = c->item == c->params[CLDBG_P_ITEM];
    c->shares = c->group == c->params[CLDBG_P_GROUP];
}

CLDBG_HOT void cldbg_end_events(CLDBG_C, uint length)
{
    if (c->focus) {
        c->out[CLDBG_O_LENGTH] = length;
        c->out[CLDBG_O_MUTED] = c->muted;
    } else if (c->muted == CLDBG_DRY || c->muted == CLDBG_BLAMED) {
        atomic_max(c->out + CLDBG_O_DRY_BARRIERS, c->shares ? ~c->dry_barriers : ~0u);
    }
}
