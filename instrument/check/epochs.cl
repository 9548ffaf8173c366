// Epochs, which barriers divide a group's time into. Both races.cl and order.cl go by them.

CLDBG_HOT void cldbg_next_epoch(CLDBG_C, uint fences)
{
    c->local_epoch += (fences & CLK_LOCAL_MEM_FENCE) != 0;
    c->global_epoch += (fences & CLK_GLOBAL_MEM_FENCE) != 0;
    c->image_epoch += (fences & ~CLDBG_ALL_FENCES) != 0;
}

// Of a count for each kind of fence, adds up those that order an object.
CLDBG_HOT uint cldbg_fences_of(cldbg_object o, uint on_local, uint on_global, uint on_images)
{
    return (o.traits & CLDBG_BY_LOCAL_FENCE ? on_local : 0) + (o.traits & CLDBG_BY_GLOBAL_FENCE ? on_global : 0) +
           (o.traits & CLDBG_BY_IMAGE_FENCE ? on_images : 0);
}

// Counts the meetings so far that order an object.
CLDBG_HOT uint cldbg_epoch(CLDBG_C, cldbg_object o)
{
    return cldbg_fences_of(o, c->local_epoch, c->global_epoch, c->image_epoch) + (o.traits & CLDBG_BY_WAIT ? c->copy_waits : 0);
}
