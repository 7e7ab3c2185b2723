package main

import (
	"github.com/skelwatch/skelwatch/internal/learn/train"
)

type showCommand struct {
	Model string `arg:"" optional:"" default:"embedded" help:"The checkpoint (default: the embedded one)."`
	JSON  bool   `help:"Print it as JSON, with every epoch's losses."`
}

func (c *showCommand) Run() error {
	m, err := loadNamed(c.Model)
	if err != nil {
		return err
	}
	description, err := train.Describe(m)
	if err != nil {
		return err
	}
	return printAs(c.JSON, description, description.WriteText)
}
