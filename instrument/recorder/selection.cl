// The list in the parameters is a bitmap of the selected cells. The output has the highest number
// of a store in the source that wrote one, and then the lowest, inverted.

CLDBG_HOT ulong cldbg_cell(CLDBG_C, ulong offset)
{
    ulong size = c->params[CLDBG_P_CELL_SIZE];
    return size & (size - 1) ? offset / size : offset >> c->params[CLDBG_P_CELL_SHIFT];
}

// Notes a store of some bytes, at an offset from the span, if it touches a selected cell.
CLDBG_HOT void cldbg_select_store(CLDBG_C, uint store, long start, long size)
{
    start += c->params[CLDBG_P_SPAN_OFFSET];
    if (start + size <= 0)
        return;
    ulong end = min(cldbg_cell(c, start + size - 1) + 1, 64 * c->params[CLDBG_P_LIST_LENGTH]), selected = 0;
    for (ulong cell = cldbg_cell(c, max(start, 0l)); cell < end; cell++)
        selected |= CLDBG_LIST(cell / 64) >> cell % 64;
    if (!(selected & 1))
        return;
    c->where = 1;
    __global uint *range = c->out + CLDBG_O_SELECTED;
    if (range[0] < store)
        atomic_max(range, store);
    if (range[1] < ~store)
        atomic_max(range + 1, ~store);
}
