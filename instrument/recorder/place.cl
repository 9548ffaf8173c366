// The list in the parameters is the place that is looked for.

// Sets one component of the current place, and compares it with the wanted one.
CLDBG_HOT void cldbg_enter(CLDBG_C, uint depth, uint component)
{
    if (c->quiet || c->matched < depth)
        return;
    uint wanted = (uint)CLDBG_LIST(depth);
    c->matched = depth + (component == wanted);
    c->passed |= component > wanted;
}
