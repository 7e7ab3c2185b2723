package pose

// Rescaled says how Mend changed a skeleton's units.
type Rescaled int

// The changes of units.
const (
	NotRescaled Rescaled = iota
	// FromFractions: the coordinates were fractions of the image.
	FromFractions
	// FromOversized: they were pixels that had been multiplied by the image's size, as fractions are.
	FromOversized
)

const (
	// No person is this small and this near the corner, in pixels. Estimators guess at joints beyond
	// the image, so fractions do pass 1.
	fractionCenter = 2
	fractionSide   = 4
	// No person is this many times the size of the image.
	oversize = 6
	// In a smaller image, fractions and pixels cannot be told apart.
	minRescaledSide = 16
)

// LooksLikeFractions reports whether the box around a skeleton is in fractions of the image rather than in pixels.
func (b Box) LooksLikeFractions() bool {
	x, y := b.Center()
	return max(x, -x, y, -y) <= fractionCenter && max(b.Width(), b.Height()) <= fractionSide
}

// Mend rewrites what pose estimators mean but do not say, where that has only one reading:
//
//   - A joint is missing if a coordinate is NaN, or if it lies exactly on the image's edge. Estimators put joints
//     that they cannot see at 0,0, and clip those beyond the image, and leave them a confidence.
//     Scripts put such joints at -1,-1 or -999,-999, so those are missing too.
//   - A confidence of NaN beside a good position counts as 1.
//   - A skeleton in the wrong units is scaled to pixels.
//
// With a zero image, only 0,0 counts as the edge and nothing is scaled. Mending twice changes nothing more.
func (s *Skeleton) Mend(image Resolution) Rescaled {
	for i := range s {
		j := &s[i]
		switch {
		case isNaN(j.X) || isNaN(j.Y) || j.X == 0 && j.Y == 0 || j.isPlaceholder(image):
			*j = Missing(j.Confidence)
		case isNaN(j.Confidence):
			j.Confidence = 1
		}
	}
	if image == (Resolution{}) {
		return NotRescaled
	}
	rescaled := s.rescale(image)
	for i := range s {
		if j := &s[i]; j.Present() && j.isUnseen(image) {
			*j = Joint{}
		}
	}
	return rescaled
}

// NeedsMending is false for a skeleton that Mend would leave as it is. It is the quicker of the two.
func (s *Skeleton) NeedsMending(image Resolution) bool {
	width, height := float32(image.Width), float32(image.Height)
	// One joint well inside the image shows that the units are right.
	present, inside := false, false
	for i := range s {
		j := &s[i]
		switch {
		case j.Present() && j.X > fractionSide && j.X < width && j.Y > fractionSide && j.Y < height:
			inside = true
		case isNaN(j.X) || isNaN(j.Y) || isNaN(j.Confidence):
			return true
		case j.Present() && j.isUnseen(image):
			return true
		case j.Present():
			present = true
		}
	}
	return present && !inside
}

// isUnseen reports whether a joint in pixels is clipped to the image's edge, or is a placeholder.
func (j *Joint) isUnseen(image Resolution) bool {
	return j.X == 0 || j.Y == 0 || j.X == float32(image.Width) || j.Y == float32(image.Height) || j.isPlaceholder(image)
}

// isPlaceholder reports whether a joint is at -1,-1 or the like, in pixels or in fractions that were scaled to them.
func (j *Joint) isPlaceholder(image Resolution) bool {
	return j.X <= -1 && (j.X == j.Y || j.X == -float32(image.Width) && j.Y == -float32(image.Height))
}

func (s *Skeleton) rescale(image Resolution) Rescaled {
	box, present := s.Extent()
	if present == 0 || min(image.Width, image.Height) < minRescaledSide {
		return NotRescaled
	}
	width, height := float32(image.Width), float32(image.Height)
	if box.LooksLikeFractions() {
		for i := range s {
			s[i].X *= width
			s[i].Y *= height
		}
		return FromFractions
	}
	huge := box.Width() > oversize*width || box.Height() > oversize*height
	x, y := box.Center()
	if !huge || !s.beyond(width, height) || x > 2*width*width || y > 2*height*height {
		return NotRescaled
	}
	for i := range s {
		s[i].X /= width
		s[i].Y /= height
	}
	return FromOversized
}

// beyond reports whether no joint that is present lies within an image of this size.
func (s *Skeleton) beyond(width, height float32) bool {
	for i := range s {
		if j := &s[i]; j.Present() && j.X > 0 && j.X < width && j.Y > 0 && j.Y < height {
			return false
		}
	}
	return true
}

// Missing is a joint that was not seen, and came with this confidence. It keeps one between -1 and 0,
// because many of those are the sign of depths in the confidences' place.
func Missing(confidence float32) Joint {
	if confidence > -1 && confidence < 0 {
		return Joint{Confidence: confidence}
	}
	return Joint{}
}

func isNaN(v float32) bool { return v != v }
