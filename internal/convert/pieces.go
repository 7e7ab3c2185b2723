package convert

import (
	"errors"
	"io"
)

// Piece is a message of a stream that carries a file.
type Piece interface{ GetData() []byte }

// CopyPieces writes a stream's file to w. It returns the last piece, which in an export says what was left out.
func CopyPieces[P Piece](w io.Writer, receive func() (P, error)) (last P, _ error) {
	for {
		piece, err := receive()
		if errors.Is(err, io.EOF) {
			return last, nil
		}
		if err == nil {
			last = piece
			_, err = w.Write(piece.GetData())
		}
		if err != nil {
			return last, err
		}
	}
}
