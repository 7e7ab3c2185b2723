package web

import (
	"cmp"
	"context"
	"errors"
	"image"
	"image/png"
	"math"
	"net/http"
	"slices"

	"github.com/skelwatch/skelwatch/internal/convert"
	"github.com/skelwatch/skelwatch/internal/present/render"
	"github.com/skelwatch/skelwatch/internal/state/store"
	"github.com/skelwatch/skelwatch/server/internal/access"
)

// pictureSize is the longer side of an event's picture, in pixels.
const pictureSize = 800

func (p *Page) servePicture(w http.ResponseWriter, r *http.Request) {
	picture, err := p.picture(r.Context(), r.PathValue("id"))
	switch {
	case errors.Is(err, store.ErrNotFound):
		http.Error(w, "There is no such event, or its skeletons are no longer stored.", http.StatusNotFound)
	case err != nil:
		http.Error(w, err.Error(), http.StatusServiceUnavailable)
	default:
		w.Header().Set("Content-Type", "image/png")
		_ = png.Encode(w, picture) // A browser that has left needs no answer.
	}
}

// picture draws an event's skeletons at its peak.
func (p *Page) picture(ctx context.Context, id string) (image.Image, error) {
	event, err := p.options.Store.Event(ctx, id)
	if err != nil {
		return nil, err
	}
	if !access.Allows(ctx, event.Camera) {
		return nil, store.ErrNotFound
	}
	if event.Clip, err = p.options.Store.Clip(ctx, event); err != nil {
		return nil, err
	}
	if len(event.Clip.GetFrames()) == 0 {
		return nil, store.ErrNotFound
	}
	clip, err := convert.Drawing(event, math.MinInt64, math.MaxInt64)
	if err != nil {
		return nil, err
	}
	clip.Title = cmp.Or(event.CameraName, event.Camera)
	peak := slices.IndexFunc(clip.Frames, func(frame render.Frame) bool { return frame.Number == event.PeakFrame })
	if peak < 0 {
		peak = len(clip.Frames) - 1
	}
	// The estimator may have lost somebody who lies, and then the picture shows where they were last seen.
	return clip.Still(clip.LastOfEvent(peak), pictureSize), nil
}
