// What every probe shares. The CLDBG_ constants come from Runtime.Define.

#define CLDBG_HOT static inline __attribute__((always_inline))
#define CLDBG_COLD static __attribute__((noinline))

// What a pointer carries beside its address.
typedef struct {
    ulong base, size;
    ulong shadow; // private: the address of its marks; otherwise where its race words and marks begin
    uint id, traits;
#if CLDBG_MEMBERS
    ulong member_at; // the offset of the member array that the pointer was taken from
    uint member, member_size;
#endif
#if CLDBG_LIVES
    uint life; // which of its object's lives the pointer was taken in, from 1; or 0
#endif
} cldbg_object;

// One work-item's hidden state.
typedef struct {
    __global const ulong *params;
    __global uint *out, *items;
    __global ulong *bulk;
    CLDBG_AREA ulong *area; // the group's shadow of local memory
    volatile CLDBG_AREA uint *votes;
    uint item, lane, group_size; // the linear global id, and the linear local one
    ulong group;

    uint muted;    // why nothing more is recorded, or 0
    uint spoiled;  // which faults have replaced a value
    uint suspects; // what a more detailed pass should look into
    uint strays;   // how many of its accesses were refused
    ulong origins; // those of the unset values that it has used
    uint quiet;    // it is evaluating one of the debugger's expressions

    long budget, fuel, group_fuel;
    uint dry_site, dry_barriers;

    uint off, why, tally; // lockstep: the label that the work-item waits for, and where it left
    uint barriers, lane_bits;

    cldbg_object result_object;
    CLDBG_FIELDS // what each probe adds
} cldbg_context;

#define CLDBG_C __private cldbg_context *c
#define CLDBG_LIST(i) c->params[c->params[CLDBG_P_LIST] + (i)]
#define CLDBG_ALL_FENCES (CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE)

CLDBG_HOT cldbg_object cldbg_object_at(ulong base, ulong size, ulong shadow, uint id, uint traits)
{
    cldbg_object o = {base, size, shadow, id, traits};
    return o;
}

#define cldbg_nowhere() cldbg_object_at(0, 0, 0, 0, 0)

// An address changes with its space, so a cast moves the base along.
CLDBG_HOT cldbg_object cldbg_moved(cldbg_object o, ulong from, ulong to)
{
    o.base += to - from;
    return o;
}

CLDBG_HOT uint cldbg_space(cldbg_object o) { return o.traits >> CLDBG_SPACE_SHIFT & 7; }

CLDBG_HOT bool cldbg_fits(ulong room, ulong offset, ulong size) { return offset < (room >= size ? room - size + 1 : 0); }

#define cldbg_inside(o, offset, bytes) cldbg_fits((o).size, offset, bytes)

#if CLDBG_MEMBERS
// Member 0 is the whole object. A pointer whose object is yet to be looked up stays so.
CLDBG_HOT cldbg_object cldbg_confine(cldbg_object o, uint member, ulong address, uint size)
{
    o.member = o.id ? member : 0;
    o.member_at = address - o.base;
    o.member_size = size;
    return o;
}
#endif

#if CLDBG_LIVES
CLDBG_HOT cldbg_object cldbg_in_life(cldbg_object o, uint life)
{
    o.life = life;
    return o;
}
#endif

CLDBG_HOT ulong cldbg_pack_number(uint id, ulong offset)
{
    return (ulong)id << CLDBG_OFFSET_BITS | (offset & ((1ul << CLDBG_OFFSET_BITS) - 1));
}

#define cldbg_pack(o, offset) cldbg_pack_number((o).id, offset)

CLDBG_HOT void cldbg_copy(__private uchar *to, __private const uchar *from, uint size)
{
    for (uint i = 0; i < size; i++)
        to[i] = from[i];
}

CLDBG_HOT void cldbg_fill(__private uchar *to, uchar byte, uint size)
{
    for (uint i = 0; i < size; i++)
        to[i] = byte;
}

CLDBG_HOT void cldbg_put_bytes(__private uchar *to, ulong bits, uint size)
{
    for (uint i = 0; i < size; i++)
        to[i] = bits >> 8 * i;
}
