package instrument

// queryAccess tells the debugger's probes of a load or a store, before it is recorded.
func (g *generator) queryAccess(kind EventKind, p place, v value) {
	g.overlayAccess(kind, p, v)
	if kind != Store {
		return
	}
	if g.plan.Digest {
		g.digestStore(p, v)
	}
	g.noteWriter(p)
}

// noteWriter answers a Query for Writers at a store.
func (g *generator) noteWriter(p place) {
	if span := g.plan.Writers; span != nil {
		g.eachSharedByte(p, *span, "!c->muted", func(_, _ string) string { return "c->where = 1;" })
	}
}
