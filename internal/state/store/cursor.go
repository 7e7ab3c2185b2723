package store

import (
	"context"
	"strconv"
	"strings"
)

// Cursor is a place in a table: the records after it are still to be read.
type Cursor struct {
	epoch    string
	sequence uint64
}

// ParseCursor reads what Cursor.String wrote.
func ParseCursor(text string) (Cursor, error) {
	number, epoch, _ := strings.Cut(text, "-")
	sequence, err := strconv.ParseUint(number, 10, 63)
	return Cursor{epoch, sequence}, err
}

func (c Cursor) String() string {
	text := strconv.FormatUint(c.sequence, 10)
	if c.epoch != "" {
		text += "-" + c.epoch
	}
	return text
}

// validate returns the start of the table for a cursor that belongs to a stream which has since been replaced,
// by an empty one or by an older copy of itself. It returns any other cursor as it is.
func (t *table) validate(ctx context.Context, cursor Cursor) Cursor {
	info := t.latest.Load()
	if info == nil || epochOf(info) == cursor.epoch && info.State.LastSeq >= cursor.sequence {
		return cursor
	}
	info, err := t.info(ctx, "")
	if err != nil || epochOf(info) == cursor.epoch && info.State.LastSeq >= cursor.sequence {
		return cursor
	}
	return Cursor{epoch: epochOf(info)}
}
