// Runs of bytes, each from x up to y. All bytes of a run were accessed, so two that overlap prove an alias.

CLDBG_HOT bool cldbg_overlaps(ulong2 a, ulong2 b) { return a.x < b.y && b.x < a.y; }

// Bytes that do not touch the run begin a new one.
CLDBG_HOT ulong2 cldbg_extend(ulong2 run, ulong2 bytes)
{
    return bytes.x <= run.y && run.x <= bytes.y ? (ulong2)(min(run.x, bytes.x), max(run.y, bytes.y)) : bytes;
}
