package posefile

import (
	"bufio"
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"syscall"

	"github.com/klauspost/compress/zip"

	"github.com/skelwatch/skelwatch/internal/data/table"
)

// A zip may unpack to zipAllowance bytes plus zipRatio times its size. Poses shrink about tenfold.
const (
	zipRatio     = 200
	zipAllowance = 64 << 20
)

// File is one file of an input.
type File struct {
	// Path is the file's place within the input, with forward slashes.
	Path string
	// Name is what messages call it.
	Name string
	Open func() (io.ReadCloser, error)

	// label is read from the name of a pose file.
	label label
	// pipe is set for what can be read only once.
	pipe *bufio.Reader
}

// list fills in.Files from a file, a folder, a zip, or "-" for standard input.
func (in *Input) list(name string) error {
	if name == "-" {
		in.addPipe("stdin", os.Stdin)
		return nil
	}
	f, err := os.Open(name)
	if err != nil {
		return err
	}
	in.closer = f
	info, err := f.Stat()
	switch {
	case err != nil:
		return err
	case info.IsDir():
		return in.listFolder(name, "", []fs.FileInfo{info})
	case !info.Mode().IsRegular():
		in.addPipe(name, f)
		return nil
	}
	magic := make([]byte, 4)
	if _, err := f.ReadAt(magic, 0); err == nil && bytes.HasPrefix(magic, []byte("PK")) && magic[2] < ' ' {
		return in.listZip(name, f, info.Size())
	}
	in.single = true
	in.addFile(filepath.Base(name), name)
	return nil
}

func (in *Input) addFile(within, name string) {
	// O_NONBLOCK means nothing to a regular file, and spares os.OpenFile four system calls.
	open := func() (io.ReadCloser, error) { return os.OpenFile(name, os.O_RDONLY|syscall.O_NONBLOCK, 0) }
	in.Files = append(in.Files, &File{Path: within, Name: name, Open: open})
}

func (in *Input) addPipe(name string, r io.Reader) {
	in.single = true
	in.Files = []*File{{Path: filepath.Base(name), Name: name, pipe: bufio.NewReaderSize(table.Decode(r), maxHead)}}
}

// listFolder follows links, as data sets are often put together from them, but not those that lead back up.
func (in *Input) listFolder(folder, within string, parents []fs.FileInfo) error {
	entries, err := os.ReadDir(folder)
	if err != nil {
		return err
	}
	for _, entry := range entries {
		if hidden(entry.Name()) {
			continue
		}
		name, place := filepath.Join(folder, entry.Name()), path.Join(within, entry.Name())
		if entry.Type().IsRegular() {
			in.addFile(place, name)
			continue
		}
		info, err := os.Stat(name)
		switch {
		case err != nil:
			in.options.warn(fmt.Errorf("%w; left out", err))
		case info.Mode().IsRegular():
			in.addFile(place, name)
		case info.IsDir() && !slices.ContainsFunc(parents, func(parent fs.FileInfo) bool { return os.SameFile(parent, info) }):
			in.folders = append(in.folders, place)
			if err := in.listFolder(name, place, append(parents, info)); err != nil {
				return err
			}
		}
	}
	return nil
}

func (in *Input) listZip(name string, r io.ReaderAt, size int64) error {
	archive, err := zip.NewReader(r, size)
	if err != nil && !errors.Is(err, zip.ErrInsecurePath) { // Nothing is unpacked to disk, so any path will do.
		return fmt.Errorf("%s: %w", name, err)
	}
	// The zips that skelwatch exports say in their comment how to read them.
	var told Options
	if _, err := fmt.Sscanf(archive.Comment, "--resolution %dx%d --fps %g", &told.Resolution.Width, &told.Resolution.Height, &told.FPS); err == nil && told.check() == nil {
		in.options.Resolution, in.options.FPS = cmp.Or(in.options.Resolution, told.Resolution), cmp.Or(in.options.FPS, told.FPS)
	}
	room := zipAllowance + zipRatio*float64(size)
	for _, entry := range archive.File {
		// Windows PowerShell writes backslashes.
		within := strings.ReplaceAll(entry.Name, `\`, "/")
		isFolder := strings.HasSuffix(within, "/")
		within = path.Clean("/" + within)[1:]
		if within == "xl/workbook.xml" {
			return fmt.Errorf("%s is an Excel workbook: save it as CSV", name)
		}
		if slices.ContainsFunc(strings.Split(within, "/"), hidden) {
			continue
		}
		if isFolder {
			in.folders = append(in.folders, within)
			continue
		}
		if room -= float64(entry.UncompressedSize64); room < 0 {
			return fmt.Errorf("%s unpacks to more than %d times its size, which is the limit: if it does hold poses, unpack it first", name, zipRatio)
		}
		in.Files = append(in.Files, &File{Path: within, Name: name + "/" + within, Open: entry.Open})
	}
	return nil
}

func hidden(name string) bool { return strings.HasPrefix(name, ".") || name == "__MACOSX" }

// withText calls use with the file's text.
func (f *File) withText(use func(*bufio.Reader) error) error {
	if f.pipe != nil {
		return use(f.pipe)
	}
	content, err := f.Open()
	if err != nil {
		return fmt.Errorf("%s: %w", f.Name, err)
	}
	defer content.Close()
	text := buffers.Get().(*bufio.Reader)
	defer buffers.Put(text)
	text.Reset(table.Decode(content))
	return use(text)
}

// buffers spares a data set of thousands of small files a buffer for each.
var buffers = sync.Pool{New: func() any { return bufio.NewReaderSize(nil, maxHead) }}

// stem is a file's name without its folder and extension.
func stem(name string) string {
	name = path.Base(name)
	if extension := path.Ext(name); strings.Trim(extension, ".0123456789") != "" {
		return strings.TrimSuffix(name, extension)
	}
	return name
}
