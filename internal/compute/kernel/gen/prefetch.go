package main

// prefetch emits kernel.Prefetch, which needs no vectors, and so serves every processor of an architecture.
func (g *generator) prefetch() {
	const cacheLine = 64
	g.define(function{name: "Prefetch", signature: "(start *byte, lines int)"}, func() {
		at := g.parameter("start")
		g.whileAtLeast(g.parameter("lines"), 1, func() {
			g.requestLine(address{base: at})
			g.increase(at, cacheLine)
		})
	})
}
