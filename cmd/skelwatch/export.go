package main

import (
	"archive/zip"
	"context"
	"fmt"

	"github.com/google/renameio/v2"

	"github.com/skelwatch/skelwatch/api/client"
	pb "github.com/skelwatch/skelwatch/api/skelwatchv1"
	"github.com/skelwatch/skelwatch/internal/convert"
)

type exportCommand struct {
	remote
	period
	Camera string `placeholder:"ID" help:"Only this camera's."`
	Out    string `required:"" type:"path" placeholder:"FILE.zip" help:"Where to write."`
}

func (c *exportCommand) Run(ctx context.Context) error {
	return c.call(func(server *client.Client) error {
		request := &pb.ExportRecordingsRequest{Camera: c.Camera, Since: c.Since.Timestamp, Until: c.Until.Timestamp}
		pieces, err := pb.NewCameraServiceClient(server).ExportRecordings(ctx, request)
		if err != nil {
			return err
		}
		return saveExport(c.Out, "calibrate", pieces.Recv)
	})
}

// exportPiece is a piece of an export's zip file. The last one says what was left out.
type exportPiece interface {
	convert.Piece
	GetNotes() []string
}

// saveExport writes an export's pieces to path, whole or not at all, and prints the training command that reads it.
func saveExport[Piece exportPiece](path, command string, next func() (Piece, error)) error {
	file, err := renameio.NewPendingFile(path)
	if err != nil {
		return err
	}
	defer func() { _ = file.Cleanup() }()
	last, err := convert.CopyPieces(file, next)
	if err != nil {
		return err
	}
	if err := file.CloseAtomicallyReplace(); err != nil {
		return err
	}
	archive, err := zip.OpenReader(path)
	if err != nil {
		return err
	}
	for _, note := range last.GetNotes() {
		fmt.Println(note)
	}
	fmt.Printf("Wrote %d trajectories. To learn from them:\n  skelwatch-train %s %q %s --out model.safetensors\n"+
		"Or let skelwatch-train adapt learn from the recordings and the marks in one step.\n",
		len(archive.File), command, path, archive.Comment)
	return archive.Close()
}
