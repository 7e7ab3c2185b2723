package main

import (
	"encoding/json"
	"fmt"
	"os"

	"github.com/skelwatch/skelwatch/internal/data/posefile"
)

type inspectCommand struct {
	Input            string `arg:"" help:"A pose file, a folder or a zip of them, or - for standard input."`
	JSON             bool   `help:"Print a line of JSON for each video."`
	posefile.Options `embed:""`
}

func (c *inspectCommand) Run() error {
	input, err := posefile.Open(c.Input, c.Options)
	if err != nil {
		return err
	}
	defer input.Close()
	for i, video := range input.Videos {
		found, err := video.Inspect()
		switch {
		case err != nil:
			err = video.Skip(err)
		case c.JSON:
			err = json.NewEncoder(os.Stdout).Encode(found)
		case i > 0:
			_, err = fmt.Print("\n", found)
		default:
			_, err = fmt.Print(found)
		}
		if err != nil {
			return err
		}
	}
	return input.Skipped()
}
