package main

import (
	"archive/zip"
	"context"
	"errors"
	"fmt"
	"io"

	"github.com/google/renameio/v2"

	"github.com/skelwatch/skelwatch/api/client"
	pb "github.com/skelwatch/skelwatch/api/skelwatchv1"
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
	GetData() []byte
	GetNotes() []string
}

// saveExport writes an export's pieces to path, whole or not at all, and prints the training command that reads it.
func saveExport[Piece exportPiece](path, command string, next func() (Piece, error)) error {
	file, err := renameio.NewPendingFile(path)
	if err != nil {
		return err
	}
	defer func() { _ = file.Cleanup() }()
	var notes []string
	for {
		piece, err := next()
		if errors.Is(err, io.EOF) {
			break
		}
		if err == nil {
			notes = append(notes, piece.GetNotes()...)
			_, err = file.Write(piece.GetData())
		}
		if err != nil {
			return err
		}
	}
	if err := file.CloseAtomicallyReplace(); err != nil {
		return err
	}
	archive, err := zip.OpenReader(path)
	if err != nil {
		return err
	}
	for _, note := range notes {
		fmt.Println(note)
	}
	fmt.Printf("Wrote %d trajectories. To learn from them:\n  skelwatch-train %s %q %s --out model.safetensors\n"+
		"Or let skelwatch-train adapt learn from the recordings and the marks in one step.\n",
		len(archive.File), command, path, archive.Comment)
	return archive.Close()
}
