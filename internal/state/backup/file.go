package backup

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/google/renameio/v2"
	"github.com/klauspost/compress/zstd"
	"google.golang.org/protobuf/encoding/protodelim"

	pb "github.com/skelwatch/skelwatch/api/skelwatchv1"
)

// A backup file is one Zstandard frame, whose checksum shows damage. It holds this line,
// and then length-prefixed BackupRecord messages.
const firstLine = "skelwatch backup 1\n"

// Contents counts what a backup holds.
type Contents struct{ Cameras, Calibrations, Events, RecordedBatches int }

func (c *Contents) add(record *pb.BackupRecord) {
	switch record.GetContent().(type) {
	case *pb.BackupRecord_Camera:
		c.Cameras++
	case *pb.BackupRecord_Calibration:
		c.Calibrations++
	case *pb.BackupRecord_Event:
		c.Events++
	case *pb.BackupRecord_Recording:
		c.RecordedBatches++
	}
}

func (c Contents) String() string {
	return fmt.Sprintf("cameras: %d, calibrations: %d, events: %d, recorded batches: %d",
		c.Cameras, c.Calibrations, c.Events, c.RecordedBatches)
}

// write saves the records that next gives before io.EOF. The file is replaced whole or not at all,
// and only its owner can read a new one.
func write(path string, next func() (*pb.BackupRecord, error)) (contents Contents, err error) {
	file, err := renameio.NewPendingFile(path)
	if err != nil {
		return contents, err
	}
	defer func() { _ = file.Cleanup() }()
	compressed, err := zstd.NewWriter(file)
	if err != nil {
		return contents, err
	}
	defer compressed.Close()
	_, err = io.WriteString(compressed, firstLine)
	for err == nil {
		var record *pb.BackupRecord
		if record, err = next(); err == nil {
			contents.add(record)
			_, err = protodelim.MarshalTo(compressed, record)
		}
	}
	if !errors.Is(err, io.EOF) {
		return contents, err
	}
	if err := compressed.Close(); err != nil {
		return contents, err
	}
	return contents, file.CloseAtomicallyReplace()
}

// read passes on a file's records for as long as visit returns true.
func read(path string, visit func(*pb.BackupRecord) bool) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	decompressed, err := zstd.NewReader(file, zstd.WithDecoderMaxWindow(64<<20))
	if err != nil {
		return err
	}
	defer decompressed.Close()
	records := bufio.NewReader(decompressed)
	if line, err := records.ReadSlice('\n'); err != nil || string(line) != firstLine {
		return fmt.Errorf("%s is damaged, or is not a file that this release's `skelwatch backup` writes", path)
	}
	for n := 1; ; n++ {
		record := new(pb.BackupRecord)
		// Peek tells the true end from an end in the middle of a record.
		if _, err := records.Peek(1); errors.Is(err, io.EOF) {
			return nil
		}
		if err := protodelim.UnmarshalFrom(records, record); err != nil {
			return fmt.Errorf("%s is damaged or cut short, at record %d: %w", path, n, err)
		}
		if !visit(record) {
			return nil
		}
	}
}
