package alarm

import (
	"fmt"
	"strconv"
	"strings"
)

// Point is a place in the image, as shares of its width and height.
type Point struct{ X, Y float32 }

// Zone is a polygon.
type Zone []Point

const maxCorners = 64

// UnmarshalText reads corners such as "0,0 0.5,0 0.5,1". Two corners are opposite ones of a rectangle.
func (z *Zone) UnmarshalText(text []byte) error {
	fields := strings.FieldsFunc(string(text), func(r rune) bool { return strings.ContainsRune(" \t,;()", r) })
	if len(fields)%2 != 0 {
		return fmt.Errorf("zone %q: want an x and a y for each corner", text)
	}
	var corners Zone
	for i := 0; i < len(fields); i += 2 {
		x, errX := strconv.ParseFloat(fields[i], 32)
		y, errY := strconv.ParseFloat(fields[i+1], 32)
		if errX != nil || errY != nil {
			return fmt.Errorf("zone %q: corner %s,%s is not two numbers", text, fields[i], fields[i+1])
		}
		corners = append(corners, Point{float32(x), float32(y)})
	}
	if len(corners) == 2 {
		a, b := corners[0], corners[1]
		corners = Zone{a, {b.X, a.Y}, b, {a.X, b.Y}}
	}
	*z = corners
	return z.Validate()
}

// Validate reports a zone that is no polygon within the image.
func (z Zone) Validate() error {
	if len(z) < 3 || len(z) > maxCorners {
		return fmt.Errorf("has %d corners, want 3 to %d", len(z), maxCorners)
	}
	for _, p := range z {
		if inside := p.X >= 0 && p.X <= 1 && p.Y >= 0 && p.Y <= 1; !inside {
			return fmt.Errorf("corner %v,%v is outside the image: give shares of its width and height, 0 to 1", p.X, p.Y)
		}
	}
	return nil
}

// Contains reports whether p is in the zone. A point outside the image counts as just within its edge.
func (z Zone) Contains(p Point) bool {
	const margin = 1e-4
	p = Point{min(max(p.X, margin), 1-margin), min(max(p.Y, margin), 1-margin)}
	inside := false
	for i, a := range z {
		b := z[(i+1)%len(z)]
		if (a.Y > p.Y) != (b.Y > p.Y) && p.X < a.X+(p.Y-a.Y)/(b.Y-a.Y)*(b.X-a.X) {
			inside = !inside
		}
	}
	return inside
}
