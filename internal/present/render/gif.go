package render

import (
	"context"
	"encoding/binary"
	"fmt"
	"image"
	"image/color"
	"image/gif"
	"io"
	"time"
)

const (
	// maxGIFPixels bounds memory, as the encoder takes all frames at once, at a byte a pixel.
	maxGIFPixels = 1 << 30
	// A GIF counts time in ticks. Browsers stretch a delay of less than minDelay.
	tick     = 10 * time.Millisecond
	minDelay = 2
	// maxDelay is how long the last frame stays before the loop starts again, and the longest gap shown.
	maxDelay = 100
)

// WriteGIF writes the clip as a looping animation in real time, with its longer side size pixels long.
func (c *Clip) WriteGIF(ctx context.Context, w io.Writer, size int) error {
	p := c.newPainter(size)
	if most := maxGIFPixels / (p.Width() * p.Height()); len(c.Frames) > most {
		return fmt.Errorf("%d frames are too many for one GIF: choose at most %d, or a smaller size", len(c.Frames), most)
	}
	var animation gif.GIF
	inks := newQuantizer()
	shownAt := 0
	for i := range c.Frames {
		if err := ctx.Err(); err != nil {
			return err
		}
		now := int((c.Frames[i].Time - c.Frames[0].Time).Round(tick) / tick)
		if shown := len(animation.Delay); shown > 0 {
			if now-shownAt < minDelay {
				continue
			}
			animation.Delay[shown-1] = min(now-shownAt, maxDelay)
		}
		shownAt = now
		p.clear()
		p.frame(&c.Frames[i])
		animation.Image = append(animation.Image, inks.quantize(p.Image().(*image.RGBA)))
		animation.Delay = append(animation.Delay, maxDelay)
	}
	return gif.EncodeAll(w, &animation)
}

// quantizer maps drawings onto a palette of every ink's blends with the background, which is its first colour.
// It remembers the colours it has met: image/draw would search the palette again for each pixel.
type quantizer struct {
	palette color.Palette
	known   map[uint32]uint8
}

func newQuantizer() quantizer {
	const blends = 7
	palette := color.Palette{background}
	for _, ink := range append([]color.RGBA{faint, expectedInk}, scoreInks...) {
		for share := 1; share <= blends; share++ {
			palette = append(palette, blend(ink, float64(share)/blends))
		}
	}
	return quantizer{palette, map[uint32]uint8{}}
}

func (q quantizer) quantize(drawing *image.RGBA) *image.Paletted {
	out := image.NewPaletted(drawing.Rect, q.palette)
	last := uint32(0)
	index := uint8(0)
	pixels := drawing.Pix
	for i := range out.Pix {
		if c := binary.LittleEndian.Uint32(pixels[4*i:]); c != last {
			var known bool
			index, known = q.known[c]
			if !known {
				index = uint8(q.palette.Index(drawing.At(i%drawing.Rect.Dx(), i/drawing.Rect.Dx())))
				q.known[c] = index
			}
			last = c
		}
		out.Pix[i] = index
	}
	return out
}
