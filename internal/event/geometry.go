package event

import (
	"errors"
	"fmt"
	"math"
	"strconv"
	"strings"
)

// Point is a place in the image, as shares of its width and height.
type Point struct{ X, Y float32 }

func (p Point) validate() error {
	if p.X >= 0 && p.X <= 1 && p.Y >= 0 && p.Y <= 1 {
		return nil
	}
	return fmt.Errorf("corner %v,%v is outside the image: give shares of its width and height, 0 to 1", p.X, p.Y)
}

// ParsePoints reads points such as "0,0 0.5,0 0.5,1".
func ParsePoints(text string) ([]Point, error) {
	fields := strings.FieldsFunc(text, func(r rune) bool { return strings.ContainsRune(" \t,;()", r) })
	if len(fields)%2 != 0 {
		return nil, errors.New("want an x and a y for each corner")
	}
	var points []Point
	for i := 0; i < len(fields); i += 2 {
		x, errX := strconv.ParseFloat(fields[i], 32)
		y, errY := strconv.ParseFloat(fields[i+1], 32)
		if errX != nil || errY != nil {
			return nil, fmt.Errorf("corner %s,%s is not two numbers", fields[i], fields[i+1])
		}
		points = append(points, Point{float32(x), float32(y)})
	}
	return points, nil
}

// cross is twice the signed area of a triangle. As y points down, it is positive if c is to the right of the way from
// a to b.
func cross(a, b, c Point) float32 { return (b.X-a.X)*(c.Y-a.Y) - (b.Y-a.Y)*(c.X-a.X) }

// Polygon is a part of the image.
type Polygon []Point

const maxCorners = 64

// UnmarshalText reads corners as ParsePoints does. Two corners are opposite ones of a rectangle.
func (p *Polygon) UnmarshalText(text []byte) error {
	corners, err := ParsePoints(string(text))
	if err != nil {
		return fmt.Errorf("zone %q: %w", text, err)
	}
	if len(corners) == 2 {
		a, b := corners[0], corners[1]
		corners = []Point{a, {b.X, a.Y}, b, {a.X, b.Y}}
	}
	*p = corners
	return p.Validate()
}

// Validate reports a polygon that leaves the image or has no area.
func (p Polygon) Validate() error {
	if len(p) < 3 || len(p) > maxCorners {
		return fmt.Errorf("has %d corners, want 3 to %d", len(p), maxCorners)
	}
	// Unsigned, because the halves of a polygon that crosses itself would cancel.
	var area float64
	for i, corner := range p {
		if err := corner.validate(); err != nil {
			return err
		}
		area += math.Abs(float64(cross(p[0], corner, p[(i+1)%len(p)])))
	}
	if area < 1e-6 {
		return errors.New("has no area: its corners lie on one line")
	}
	return nil
}

// Contains reports whether a point is in the polygon, by the even-odd rule.
// A point outside the image counts as just within its edge.
func (p Polygon) Contains(point Point) bool {
	const margin = 1e-4
	x := min(max(point.X, margin), 1-margin)
	y := min(max(point.Y, margin), 1-margin)
	inside := false
	for i, a := range p {
		b := p[(i+1)%len(p)]
		if (a.Y > y) != (b.Y > y) && x < a.X+(y-a.Y)/(b.Y-a.Y)*(b.X-a.X) {
			inside = !inside
		}
	}
	return inside
}
