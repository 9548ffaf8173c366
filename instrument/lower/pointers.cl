// Pointers and samplers as they are recorded.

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

// A sampler's flags stand in its object's size. They have clang's values there, whichever the device gives them.
#define CLDBG_NORMALIZED 1
#define CLDBG_ADDRESSING 14
#define CLDBG_REPEAT 6
#define CLDBG_MIRRORED_REPEAT 8
#define CLDBG_LINEAR 0x20

#define CLDBG_ADDRESSES(flags, mode) (((flags) & (CLK_ADDRESS_CLAMP_TO_EDGE | CLK_ADDRESS_CLAMP | CLK_ADDRESS_REPEAT | CLK_ADDRESS_MIRRORED_REPEAT)) == (mode))
#define CLDBG_SAMPLING(flags)                                                                                   \
    (((flags) & (CLK_NORMALIZED_COORDS_TRUE) ? CLDBG_NORMALIZED : 0) | ((flags) & (CLK_FILTER_LINEAR) ? CLDBG_LINEAR : 0x10) | \
     CLDBG_ADDRESSES(flags, CLK_ADDRESS_CLAMP_TO_EDGE) * 2 | CLDBG_ADDRESSES(flags, CLK_ADDRESS_CLAMP) * 4 |    \
     CLDBG_ADDRESSES(flags, CLK_ADDRESS_REPEAT) * CLDBG_REPEAT | CLDBG_ADDRESSES(flags, CLK_ADDRESS_MIRRORED_REPEAT) * CLDBG_MIRRORED_REPEAT)
