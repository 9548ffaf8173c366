// Returns the entry for a work-item's next store: a new one, or else its latest, which may be null.
CLDBG_HOT __global uint *cldbg_store_entry(CLDBG_C, uint width)
{
    volatile __global uint *used = (__global uint *)c->bulk + CLDBG_STORES_USED;
    uint room = c->store_entry ? CLDBG_STORES_LISTED / 2 : CLDBG_STORES_LISTED;
    c->stores++;
    if (*used < room) {
        uint at = atomic_inc(used);
        if (at < CLDBG_STORES_LISTED)
            c->store_entry = (__global uint *)c->bulk + CLDBG_STORES_HEAD + at * (CLDBG_STORE_HEAD + width / 2);
    }
    return c->store_entry;
}

// Logs a store of the bytes from start to end of the span, and returns where its value goes, or null.
CLDBG_HOT __global uchar *cldbg_log_store(CLDBG_C, uint layout, ulong step, long start, long end, uint width)
{
    __global uint *entry = cldbg_store_entry(c, width);
    c->where |= !c->params[CLDBG_P_LIST_LENGTH]; // or else the selection decides
    if (!entry)
        return 0;
    entry[CLDBG_STORE_ITEM] = c->item;
    entry[CLDBG_STORE_LAYOUT] = layout;
    entry[CLDBG_STORE_BARRIERS] = c->barriers;
    entry[CLDBG_STORE_FENCES] = c->store_fences;
    entry[CLDBG_STORE_STEP] = (uint)step;
    entry[CLDBG_STORE_STEP + 1] = (uint)(step >> 32);
    entry[CLDBG_STORE_START] = (uint)start;
    entry[CLDBG_STORE_SIZE] = (uint)(end - start);
    return (__global uchar *)(entry + CLDBG_STORE_HEAD);
}

CLDBG_HOT void cldbg_count_stores(CLDBG_C)
{
    if (!c->stores)
        return;
    volatile __global uint *head = (__global uint *)c->bulk;
    uint low = (uint)c->stores;
    uint carry = atomic_add(head + CLDBG_STORES_COUNT, low) > ~low;
    uint high = (uint)(c->stores >> 32) + carry;
    if (high)
        atomic_add(head + CLDBG_STORES_COUNT + 1, high);
    atomic_inc(head + CLDBG_STORES_ITEMS);
}
