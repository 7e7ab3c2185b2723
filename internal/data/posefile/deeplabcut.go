package posefile

import (
	"slices"
	"strings"
)

// deepLabCutShape reads DeepLabCut's header: rows that start with scorer, perhaps individuals, bodyparts and coords.
// It returns nil if the next rows are not those.
func (t *rows) deepLabCutShape() *tableShape {
	const headerRows = 4
	levels := map[string][]string{}
	for range headerRows {
		if levels["coords"] == nil && t.Next() {
			levels[strings.ToLower(t.Cell(0))] = slices.Clone(t.Cells)
		}
	}
	parts, axes, owners := levels["bodyparts"], levels["coords"], levels["individuals"]
	if len(axes) < 2 || len(parts) != len(axes) || owners != nil && len(owners) != len(axes) {
		return nil
	}
	if owners == nil {
		owners = make([]string, len(axes))
	}
	// Labelled data has the image's path in the first three columns.
	first := 1 + slices.IndexFunc(axes[1:], func(axis string) bool { return strings.TrimSpace(axis) != "" })
	shape := t.shapeBelow(noColumns)
	shape.frame = first - 1
	var names []string
	for _, owner := range owners[first:] {
		// DeepLabCut gives the points that are nobody's to an individual called single.
		if owner != "single" && !slices.Contains(names, owner) && len(names) < maxPeopleAxis {
			names = append(names, owner)
		}
	}
	for _, name := range names {
		header := make([]string, len(axes))
		for i := first; i < len(axes); i++ {
			if owners[i] == name {
				header[i] = parts[i] + " " + axes[i]
			}
		}
		found, _ := findColumns(header)
		shape.individuals = append(shape.individuals, individual{strings.TrimSpace(name), found})
	}
	return shape
}
