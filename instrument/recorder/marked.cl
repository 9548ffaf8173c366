// The list in the parameters is a bitmap of the marked cells.

// Notes a store of some bytes, at an offset from the first cell, if it touches a marked one.
CLDBG_HOT void cldbg_mark_store(CLDBG_C, uint store, long offset, long size)
{
    long cell_size = c->params[CLDBG_P_CELL_SIZE], cells = 64 * c->params[CLDBG_P_LIST_LENGTH];
    long end = min(offset + size, cells * cell_size);
    if (end <= 0 || offset >= end)
        return;
    for (long cell = max(offset, 0l) / cell_size; cell * cell_size < end; cell++)
        if (CLDBG_LIST(cell / 64) >> cell % 64 & 1) {
            c->where = 1;
            // One store, so that work-items that race still leave a pair that belongs together.
            *(volatile __global ulong *)c->bulk = (ulong)c->item << 32 | store;
        }
}
