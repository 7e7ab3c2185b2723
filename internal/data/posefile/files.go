package posefile

import (
	"bufio"
	"bytes"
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

	"github.com/skelwatch/skelwatch/internal/data/table"
)

// File is one file of an input.
type File struct {
	// Path is the file's place within the input, with forward slashes.
	Path string
	// Name is what messages call it.
	Name string
	Open func() (io.ReadCloser, error)
	// HasPoses says that the file is part of a video.
	HasPoses bool

	// label is read from the name of a pose file.
	label label
	// defaults holds what the zip around the file says of it.
	defaults Header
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
	in.closers = append(in.closers, f)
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
	_, err = f.ReadAt(magic, 0)
	if err == nil && bytes.HasPrefix(magic, []byte("PK")) && magic[2] < ' ' && !isNPZName(name) {
		return in.listZip(newArchive(name, "", info.Size()), f, info.Size())
	}
	in.single = true
	in.addFile(filepath.Base(name), name)
	return nil
}

func (in *Input) addFile(within, name string) {
	if isZipName(name) && !in.single {
		if err := in.listZipInFolder(name, within); err != nil {
			in.skip(err)
		}
		return
	}
	// O_NONBLOCK means nothing to a regular file, and spares os.OpenFile four system calls.
	open := func() (io.ReadCloser, error) { return os.OpenFile(name, os.O_RDONLY|syscall.O_NONBLOCK, 0) }
	in.Files = append(in.Files, &File{Path: within, Name: name, Open: open})
}

func (in *Input) addPipe(name string, r io.Reader) {
	in.single = true
	pipe := bufio.NewReaderSize(table.Decode(r), maxHead)
	in.Files = []*File{{Path: filepath.Base(name), Name: name, pipe: pipe}}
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
		isSame := func(parent fs.FileInfo) bool { return os.SameFile(parent, info) }
		switch {
		case err != nil:
			in.options.warn(fmt.Errorf("%w; left out", err))
		case info.Mode().IsRegular():
			in.addFile(place, name)
		case info.IsDir() && !slices.ContainsFunc(parents, isSame):
			in.folders = append(in.folders, place)
			if err := in.listFolder(name, place, append(parents, info)); err != nil {
				return err
			}
		}
	}
	return nil
}

func hidden(name string) bool { return strings.HasPrefix(name, ".") || name == "__MACOSX" }

func isNPZName(name string) bool { return strings.EqualFold(path.Ext(name), ".npz") }

// ReadAll returns the file's content, or an error if that takes more than limit bytes.
func (f *File) ReadAll(limit int64) ([]byte, error) {
	var source io.Reader = f.pipe
	if f.pipe == nil {
		opened, err := f.Open()
		if err != nil {
			return nil, fmt.Errorf("%s: %w", f.Name, err)
		}
		defer opened.Close()
		source = opened
	}
	content, err := io.ReadAll(io.LimitReader(source, limit+1))
	if err != nil {
		return nil, fmt.Errorf("%s: %w", f.Name, err)
	}
	if int64(len(content)) > limit {
		return nil, fmt.Errorf("%s is larger than %d MB, which is the limit", f.Name, limit>>20)
	}
	return content, nil
}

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
