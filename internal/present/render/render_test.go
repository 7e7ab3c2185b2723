package render

import (
	"bytes"
	"image"
	"image/color"
	"image/gif"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/skelwatch/skelwatch/pose"
)

// stick is a clip of one upright bone, from y = 200 to 400, that moves 10 pixels to the right each frame.
func stick(fps int, scores ...float32) *Clip {
	clip := &Clip{Title: "test", Resolution: pose.Resolution{Width: 1280, Height: 720}, Level: 3}
	for i, score := range scores {
		var s pose.Skeleton
		x := float32(400 + 10*i)
		s[pose.LeftShoulder] = pose.Joint{X: x, Y: 200, Confidence: 1}
		s[pose.LeftHip] = pose.Joint{X: x, Y: 400, Confidence: 1}
		people := []Person{{Track: 1, Skeleton: s, Score: score, Scored: true}}
		clip.Frames = append(clip.Frames, Frame{
			int64(i), time.Duration(i) * time.Second / time.Duration(fps), score, true, people,
		})
	}
	return clip
}

func at(picture image.Image, x, y int) color.RGBA {
	return color.RGBAModel.Convert(picture.At(x, y)).(color.RGBA)
}

func TestAnAlarmIsRedAndBoxed(t *testing.T) {
	normal := stick(25, 0.3).Still(0, 640)
	alarming := stick(25, 3).Still(0, 640)
	if size := normal.Bounds().Size(); size != image.Pt(640, 360+captionHeight) {
		t.Errorf("size %v", size)
	}
	if c := at(normal, 200, 150); c.G < 150 || c.R > 100 {
		t.Errorf("a normal bone is %v, want green", c)
	}
	if c := at(alarming, 200, 150); c.R < 200 || c.G > 120 {
		t.Errorf("an alarming bone is %v, want red", c)
	}
	if at(normal, 194, 150) != background || at(alarming, 194, 150) == background {
		t.Error("only the alarming person should have a box")
	}
	if at(normal, 100, 50) != background {
		t.Error("a bone leads to a missing joint")
	}
}

func TestGIFPlaysInRealTime(t *testing.T) {
	for _, fps := range []int{8, 25, 30, 120} {
		var file bytes.Buffer
		if err := stick(fps, slices.Repeat([]float32{1}, fps+1)...).WriteGIF(t.Context(), &file, 320); err != nil {
			t.Fatal(err)
		}
		animation, err := gif.DecodeAll(&file)
		if err != nil {
			t.Fatal(err)
		}
		last, total := len(animation.Delay)-1, 0
		for _, delay := range animation.Delay[:last] {
			total += delay
		}
		if total < 99 || total > 100 || slices.Min(animation.Delay) < 2 {
			t.Errorf("a second at %d frames a second has delays %v", fps, animation.Delay)
		}
		if at(animation.Image[0], 100, 75).G < 150 || at(animation.Image[last], 100, 75) != background {
			t.Errorf("at %d frames a second the bone does not leave its first place", fps)
		}
	}
}

func TestTooLongAGIFIsRefused(t *testing.T) {
	err := stick(25, make([]float32, 5000)...).WriteGIF(t.Context(), &bytes.Buffer{}, 960)
	if err == nil || !strings.Contains(err.Error(), "5000 frames") {
		t.Errorf("got %v", err)
	}
}

func TestOddPeopleAreDrawn(t *testing.T) {
	clip := stick(25, 9)
	clip.Level = 0
	person := &clip.Frames[0].People[0]
	person.Skeleton[pose.LeftHip].Y = pose.MaxCoordinate
	person.Expected = &person.Skeleton
	clip.Frames[0].People = append(clip.Frames[0].People, Person{Scored: true}, Person{})
	if at(clip.Still(0, 640), 200, 350) == background {
		t.Error("a bone that leaves the image is not drawn up to its edge")
	}
}
