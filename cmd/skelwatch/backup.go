package main

import (
	"context"
	"fmt"

	"github.com/skelwatch/skelwatch/api/client"
	pb "github.com/skelwatch/skelwatch/api/skelwatchv1"
	"github.com/skelwatch/skelwatch/internal/state/backup"
)

type backupCommand struct {
	remote
	Out string `required:"" type:"path" placeholder:"FILE" help:"Where to write."`
}

func (c *backupCommand) Run(ctx context.Context) error {
	return c.call(func(server *client.Client) error {
		contents, err := backup.Save(ctx, pb.NewBackupServiceClient(server), c.Out)
		if err == nil {
			fmt.Printf("Wrote %s (%v).\n", c.Out, contents)
		}
		return err
	})
}

type restoreCommand struct {
	remote
	File string `arg:"" type:"existingfile" help:"A file that 'skelwatch backup' wrote."`
}

func (c *restoreCommand) Run(ctx context.Context) error {
	return c.call(func(server *client.Client) error {
		contents, outcome, err := backup.Restore(ctx, pb.NewBackupServiceClient(server), c.File)
		if err != nil {
			return err
		}
		fmt.Printf("Restored %d records of %s (%v).\n", outcome.GetRestored(), c.File, contents)
		if n := outcome.GetPresent(); n > 0 {
			fmt.Printf("The server already had %d.\n", n)
		}
		if n := outcome.GetExpired(); n > 0 {
			fmt.Printf("Left out %d that are older than the server's --event-retention or --recording-retention.\n", n)
		}
		if n := outcome.GetDeleted(); n > 0 {
			fmt.Printf("Left out %d of cameras that were deleted since. Restoring to an empty store brings those back.\n", n)
		}
		return nil
	})
}
