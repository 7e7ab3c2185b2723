package pose

import "testing"

func TestPlaceholdersAreMissingJoints(t *testing.T) {
	image := Resolution{Width: 1280, Height: 720}
	for at, seen := range map[Vector]bool{
		{X: -1, Y: -1}: false, {X: -999, Y: -999}: false, {X: -1280, Y: -720}: false,
		{X: -1, Y: 300}: true, {X: -4, Y: -7}: true,
	} {
		var s Skeleton
		s[0] = Joint{X: 100, Y: 200, Confidence: 1}
		s[1] = Joint{X: at.X, Y: at.Y, Confidence: 1}
		needed := s.NeedsMending(image)
		s.Mend(image)
		if s[1].Present() != seen || needed == seen {
			t.Errorf("a joint at %v: present %v, want %v; needed mending %v", at, s[1].Present(), seen, needed)
		}
	}
}
