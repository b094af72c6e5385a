package tenon

// State returns the generator's whole state. A nil generator is the context's own.
func (g *Generator) State(cx *Context) (seed, offset uint64) {
	_, outs := cx.begin(tn_generator_get_state).handle(g.base()).toOuts(2)
	return uint64(outs[0]), uint64(outs[1])
}
