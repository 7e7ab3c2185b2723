package kernel

// assembly is one instruction set's generated functions. Strides and offsets are in bytes.
type assembly struct {
	// dense and listRows have a function for each width of one to three vectors.
	dense    [3]denseStrip
	listRows [3]func(entries *uint64, tile *float32, rows int, step uint64) int
	// outer has a function for each number of rows of x, from one to outerRows.
	outer     [4]func(out, x, y *float32, columns, stride int)
	outerRows int

	elementwise       [formulaCount]func(out, a, b, c *float32, bytes int)
	stepError         func(out, output, target *float32, rows, stride int)
	stepErrorGradient func(out, output, target, gradient *float32, rows, stride int)
	gather            func(out *float32, records *[]float32, zeros *float32, first, last, stride int)
}

type denseStrip = func(out, start, a, b *float32, terms *byte,
	count, outputs, stride, offset, startKind, activation, operands int)

const floatBytes = 4
