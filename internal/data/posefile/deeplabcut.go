package posefile

import (
	"slices"
	"strings"
)

// deepLabCutShape reads DeepLabCut's header: rows that the index column calls scorer, perhaps individuals,
// bodyparts and coords. It returns nil if the next rows are not those.
func (t *rows) deepLabCutShape(index int) *tableShape {
	const headerRows = 4
	levels := map[string][]string{}
	for range headerRows {
		if levels["coords"] == nil && t.Next() {
			levels[strings.ToLower(t.Cell(index))] = slices.Clone(t.Cells)
		}
	}
	parts, axes, owners := levels["bodyparts"], levels["coords"], levels["individuals"]
	if len(axes) < 2 || len(parts) != len(axes) || owners != nil && len(owners) != len(axes) {
		return nil
	}
	if owners == nil {
		owners = make([]string, len(axes))
	}
	shape := t.shapeBelow(noColumns)
	// Labelled data has the image's path in three columns, of which the last two have no heading.
	shape.frame = index
	for shape.frame+1 < len(axes) && strings.TrimSpace(axes[shape.frame+1]) == "" {
		shape.frame++
	}
	var names []string
	for i, owner := range owners {
		// DeepLabCut gives the points that are nobody's to an individual called single.
		isPoint := i != index && strings.TrimSpace(axes[i]) != ""
		if isPoint && owner != "single" && !slices.Contains(names, owner) && len(names) < maxPeopleAxis {
			names = append(names, owner)
		}
	}
	for _, name := range names {
		header := make([]string, len(axes))
		for i := range axes {
			if owners[i] == name {
				header[i] = parts[i] + " " + axes[i]
			}
		}
		found, _ := findColumns(header)
		shape.individuals = append(shape.individuals, individual{strings.TrimSpace(name), found})
	}
	if len(names) == 0 {
		return nil
	}
	return shape
}
