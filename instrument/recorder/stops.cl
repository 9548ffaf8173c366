// The list in the parameters is a bitmap of the steps to stop at.
CLDBG_HOT void cldbg_stop(CLDBG_C, uint step)
{
    c->where |= !c->quiet & !c->muted & (uint)(CLDBG_LIST(step / 64) >> step % 64);
}
