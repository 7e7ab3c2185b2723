package posefile

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"path"
	"slices"
	"strings"

	"github.com/klauspost/compress/zip"
)

const (
	// A zip may unpack to zipAllowance bytes plus zipRatio times its size. Poses shrink about tenfold.
	zipRatio     = 200
	zipAllowance = 64 << 20
	// A zip within a zip is held in memory, so it may take maxInnerZip bytes, and may hold no further zip.
	maxInnerZip = 1 << 30
)

func isZipName(name string) bool { return strings.EqualFold(path.Ext(name), ".zip") }

// archive is a zip that is being listed.
type archive struct {
	// name is what messages call it, and place its path within the input.
	name, place string
	// room is how many more bytes it may unpack to. A zip within it draws on the same.
	room  *float64
	inner bool
}

func newArchive(name, place string, size int64) archive {
	return archive{name: name, place: place, room: new(zipAllowance + zipRatio*float64(size))}
}

// openZip reads the directory of a zip.
func openZip(content io.ReaderAt, size int64) (*zip.Reader, error) {
	reader, err := zip.NewReader(content, size)
	if errors.Is(err, zip.ErrInsecurePath) { // Nothing is unpacked to disk, so any path will do.
		return reader, nil
	}
	return reader, err
}

// listZipInFolder lists a zip as a folder of the same name.
func (in *Input) listZipInFolder(name, place string) error {
	f, err := os.Open(name)
	if err != nil {
		return err
	}
	in.closers = append(in.closers, f)
	info, err := f.Stat()
	if err != nil {
		return err
	}
	return in.listZip(newArchive(name, place, info.Size()), f, info.Size())
}

// listZip adds the files of a zip, or none of them if it returns an error.
func (in *Input) listZip(a archive, content io.ReaderAt, size int64) error {
	reader, err := openZip(content, size)
	if err != nil {
		return fmt.Errorf("%s: %w", a.name, err)
	}
	for _, entry := range reader.File {
		if entry.Name == "xl/workbook.xml" {
			return fmt.Errorf("%s is an Excel workbook: save it as CSV", a.name)
		}
		if path.Base(entry.Name) == "data.pkl" && !isZipName(a.name) { // as torch.save writes
			return fmt.Errorf("%s: %w", a.name, errPickle)
		}
		*a.room -= float64(entry.UncompressedSize64)
	}
	if *a.room < 0 {
		return fmt.Errorf("%s unpacks to more than %d times its size, which is the limit: "+
			"if it does hold poses, unpack it first", a.name, zipRatio)
	}
	defaults := commentDefaults(reader.Comment)
	for _, entry := range reader.File {
		// Windows PowerShell writes backslashes.
		within := strings.ReplaceAll(entry.Name, `\`, "/")
		isFolder := strings.HasSuffix(within, "/")
		within = path.Clean("/" + within)[1:]
		file := &File{Path: path.Join(a.place, within), Name: a.name + "/" + within, Open: entry.Open, defaults: defaults}
		switch {
		case slices.ContainsFunc(strings.Split(within, "/"), hidden):
		case isFolder:
			in.folders = append(in.folders, file.Path)
		case isZipName(within):
			if err := in.listInnerZip(a, file); err != nil {
				in.skip(err)
			}
		default:
			in.Files = append(in.Files, file)
		}
	}
	return nil
}

func (in *Input) listInnerZip(outer archive, file *File) error {
	if outer.inner {
		return fmt.Errorf("%s: zips are nested more than two deep, which is the limit: unpack it first", file.Name)
	}
	content, err := file.ReadAll(maxInnerZip)
	if err != nil {
		return err
	}
	inner := archive{name: file.Name, place: file.Path, room: outer.room, inner: true}
	return in.listZip(inner, bytes.NewReader(content), int64(len(content)))
}

// commentDefaults reads the comment in which the zips that skelwatch exports say how to read them.
func commentDefaults(comment string) Header {
	var told Options
	_, err := fmt.Sscanf(comment, "--resolution %dx%d --fps %g",
		&told.Resolution.Width, &told.Resolution.Height, &told.FPS)
	if err != nil || told.check() != nil {
		return Header{}
	}
	return Header{Resolution: told.Resolution, FPS: told.FPS}
}

// withoutZips is a folder's path as it would be with each zip in it unpacked in its place.
func withoutZips(folder string) string {
	return path.Join(".", path.Join(slices.DeleteFunc(strings.Split(folder, "/"), isZipName)...))
}
