// The list in the parameters is a bitmap of the marked cells. The bulk memory has four words: the number of the
// latest store to the focus, its work-item, the highest number of a store to any marked cell, and the lowest, inverted.

CLDBG_COLD void cldbg_note_marked(volatile __global uint *words, uint store, uint item, bool in_focus)
{
    if (words[2] < store)
        atomic_max(words + 2, store);
    if (words[3] < ~store)
        atomic_max(words + 3, ~store);
    // One store, so that work-items that race still leave a pair that belongs together.
    if (in_focus)
        *(volatile __global ulong *)words = (ulong)item << 32 | store;
}

// Notes a store of some bytes, at an offset from the first cell, if it touches a marked one.
CLDBG_HOT void cldbg_mark_store(CLDBG_C, uint store, long offset, long size)
{
    long cell_size = c->params[CLDBG_P_CELL_SIZE], cells = 64 * c->params[CLDBG_P_LIST_LENGTH];
    long end = min(offset + size, cells * cell_size);
    if (end <= 0 || offset >= end)
        return;
    bool marked = false;
    for (long cell = max(offset, 0l) / cell_size; cell * cell_size < end; cell++)
        marked |= CLDBG_LIST(cell / 64) >> cell % 64 & 1;
    if (!marked)
        return;
    c->where = 1;
    bool in_focus = offset < (long)c->params[CLDBG_P_FOCUS_END] && end > (long)c->params[CLDBG_P_FOCUS_START];
    cldbg_note_marked((volatile __global uint *)c->bulk, store, c->item, in_focus);
}
