// Pointers as they are recorded.

CLDBG_HOT long cldbg_sign_extend(ulong bits, uint width) { return (long)(bits << (64 - width)) >> (64 - width); }

// Only the device's compiler can tell whether a pointer is null: an object may lie at address 0.
CLDBG_HOT ulong cldbg_pointer(cldbg_object o, ulong offset, bool is_null)
{
    bool known = o.id && cldbg_sign_extend(offset, CLDBG_OFFSET_BITS) == (long)offset;
    return is_null ? 0 : known ? cldbg_pack(o, offset) : CLDBG_UNKNOWN_POINTER;
}

// Packs a recorded pointer into 4 bytes, for a space whose pointers take no more.
CLDBG_HOT uint cldbg_narrow(ulong pointer)
{
    uint id = pointer >> CLDBG_OFFSET_BITS;
    long offset = cldbg_sign_extend(pointer, CLDBG_OFFSET_BITS);
    if (id >= CLDBG_NARROW_OBJECTS || cldbg_sign_extend(offset, CLDBG_NARROW_OFFSET_BITS) != offset)
        return CLDBG_UNKNOWN_NARROW_POINTER;
    return id << CLDBG_NARROW_OFFSET_BITS | ((uint)offset & ((1u << CLDBG_NARROW_OFFSET_BITS) - 1));
}
