package render

import (
	"cmp"
	"fmt"
	"image"
	"image/color"
	"math"
	"slices"
	"strings"
	"time"

	"git.sr.ht/~sbinet/gg"
	"golang.org/x/image/font/inconsolata"

	"github.com/skelwatch/skelwatch/pose"
)

var (
	background  = color.RGBA{0x0b, 0x0e, 0x13, 0xff}
	faint       = color.RGBA{0x97, 0xa3, 0xb4, 0xff}
	expectedInk = color.RGBA{0x7c, 0xb8, 0xff, 0xff}
	// scoreInks go from normal to alarming. They are few so that a GIF's palette holds every blend of them.
	scoreInks = []color.RGBA{
		{0x3e, 0xcf, 0x8e, 0xff}, {0x6f, 0xd6, 0x62, 0xff}, {0xb5, 0xd9, 0x45, 0xff},
		{0xf0, 0xc2, 0x4b, 0xff}, {0xfb, 0x96, 0x4b, 0xff}, {0xff, 0x5c, 0x5c, 0xff},
	}
)

// captionHeight is the room under the camera's image for a line of text.
const captionHeight = 24

// Still draws the frame at index i, with its longer side size pixels long. As a still cannot move,
// each person leaves fading copies where they were in the second before.
func (c *Clip) Still(i, size int) image.Image {
	p := c.newPainter(size)
	p.clear()
	const copies, apart = 3, 300 * time.Millisecond
	for n, at := 1, i; n <= copies && at >= 0; at-- {
		if c.Frames[i].Time-c.Frames[at].Time < time.Duration(n)*apart {
			continue
		}
		for _, person := range c.Frames[at].People {
			ink := p.ink(&person)
			p.skeleton(&person.Skeleton, color.NRGBA{ink.R, ink.G, ink.B, uint8(105 - 22*n)}, 1.2)
		}
		n++
	}
	p.frame(&c.Frames[i])
	return p.Image()
}

// painter draws a clip's frames on one canvas.
type painter struct {
	*gg.Context
	clip  *Clip
	scale float64
}

func (c *Clip) newPainter(size int) painter {
	scale := float64(size) / float64(max(c.Resolution.Width, c.Resolution.Height))
	side := func(pixels int) int { return max(1, int(math.Round(scale*float64(pixels)))) }
	canvas := gg.NewContext(side(c.Resolution.Width), side(c.Resolution.Height)+captionHeight)
	canvas.SetFontFace(inconsolata.Regular8x16)
	return painter{canvas, c, scale}
}

func (p painter) clear() {
	p.SetColor(background)
	p.Clear()
}

func (p painter) frame(frame *Frame) {
	p.people(frame.People)
	width := float64(p.Width())
	bottom := float64(p.Height() - captionHeight)
	p.SetColor(blend(faint, 0.15))
	p.DrawRectangle(0, bottom, width, captionHeight)
	p.Fill()
	caption := fmt.Sprintf("frame %d  not scored", frame.Number)
	if frame.Scored {
		caption = fmt.Sprintf("frame %d  score %s", frame.Number, scoreText(frame.Score))
	}
	p.SetColor(faint)
	p.DrawString(caption, 8, bottom+17)
	if taken, _ := p.MeasureString(caption + "    " + p.clip.Title); taken < width {
		p.DrawStringAnchored(p.clip.Title, width-8, bottom+17, 1, 0)
	}
}

// people draws the highest scores on top, and gives them first claim to the room for a label.
func (p painter) people(people []Person) {
	people = slices.Clone(people)
	slices.SortStableFunc(people, func(a, b Person) int { return cmp.Compare(b.Score, a.Score) })
	for _, person := range slices.Backward(people) {
		p.person(&person)
	}
	var taken []image.Rectangle
	for _, person := range people {
		label := p.clip.personName(person.Track)
		if person.Scored {
			label += " " + scoreText(person.Score)
		}
		if p.alarming(&person) {
			label = strings.TrimSpace("! " + label + " " + p.clip.Kind)
		}
		box := p.box(&person.Skeleton)
		width, height := p.MeasureString(label)
		left := max(2, min((box.Min.X+box.Max.X-int(width))/2, p.Width()-int(width)-2))
		bottom := box.Min.Y - 5
		if bottom < int(height) {
			bottom = box.Max.Y + int(height)
		}
		room := image.Rect(left, bottom-int(height), left+int(width)+4, bottom)
		if box.Overlaps(p.Image().Bounds()) && !slices.ContainsFunc(taken, room.Overlaps) {
			taken = append(taken, room)
			p.SetColor(p.ink(&person))
			p.DrawString(label, float64(left), float64(bottom))
		}
	}
}

func (p painter) person(person *Person) {
	if person.Expected != nil {
		p.SetDash(3, 3)
		p.skeleton(person.Expected, expectedInk, 1)
		p.SetDash()
	}
	if !p.alarming(person) {
		p.skeleton(&person.Skeleton, p.ink(person), 2)
		return
	}
	p.skeleton(&person.Skeleton, p.ink(person), 3)
	box := p.box(&person.Skeleton)
	p.SetLineWidth(1)
	p.DrawRectangle(float64(box.Min.X)+0.5, float64(box.Min.Y)+0.5, float64(box.Dx()), float64(box.Dy()))
	p.Stroke()
}

// box surrounds a skeleton on the canvas. It is empty for one without joints.
func (p painter) box(s *pose.Skeleton) image.Rectangle {
	const margin = 6
	extent, present := s.Extent()
	if present == 0 {
		return image.Rectangle{}
	}
	left, top := p.place(extent.Left, extent.Top)
	right, bottom := p.place(extent.Right, extent.Bottom)
	return image.Rect(int(left), int(top), int(right), int(bottom)).Inset(-margin)
}

func (p painter) skeleton(s *pose.Skeleton, ink color.Color, thickness float64) {
	p.SetColor(ink)
	p.SetLineWidth(thickness)
	for _, bone := range pose.Bones {
		if from, to := s[bone[0]], s[bone[1]]; from.Present() && to.Present() {
			p.MoveTo(p.place(from.X, from.Y))
			p.LineTo(p.place(to.X, to.Y))
		}
	}
	p.Stroke()
	for _, joint := range s {
		if joint.Present() {
			x, y := p.place(joint.X, joint.Y)
			p.DrawCircle(x, y, 0.8*thickness)
		}
	}
	p.Fill()
}

// place turns camera pixels into the canvas's. A joint far outside is drawn nearer,
// because the rasteriser counts in fixed point and walks every line to its end.
func (p painter) place(x, y float32) (float64, float64) {
	reach := float64(max(p.Width(), p.Height()))
	within := func(v float32) float64 { return min(max(p.scale*float64(v), -reach), 2*reach) }
	return within(x), within(y)
}

func (p painter) alarming(person *Person) bool {
	if p.clip.Kind != "" {
		return person.InEvent
	}
	return person.Scored && person.Score >= p.clip.Level
}

func (p painter) ink(person *Person) color.RGBA {
	last := len(scoreInks) - 1
	switch {
	case p.alarming(person):
		return scoreInks[last]
	case !person.Scored:
		return faint
	case person.Score > 0:
		nearness := min(person.Score/p.clip.Level, 1)
		return scoreInks[min(int(nearness*nearness*float32(last)), last-1)]
	}
	return scoreInks[0]
}

// blend mixes a share of ink into the background.
func blend(ink color.RGBA, share float64) color.RGBA {
	mix := func(under, over uint8) uint8 { return uint8(float64(under)*(1-share) + float64(over)*share + 0.5) }
	return color.RGBA{mix(background.R, ink.R), mix(background.G, ink.G), mix(background.B, ink.B), 0xff}
}

// scoreText keeps both a rarity, such as 3.2, and a plain error, such as 0.00041, readable.
func scoreText(score float32) string {
	if score > 0 && score < 0.1 {
		return fmt.Sprintf("%.2g", score)
	}
	return fmt.Sprintf("%.1f", score)
}
