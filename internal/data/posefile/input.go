package posefile

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"net/url"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

// Input is an open file, folder or zip.
type Input struct {
	// Videos are in the order of their paths. There is at least one.
	Videos []*Video
	// Files lists everything in the input, pose file or not.
	Files []*File
	// folders lists the paths of the folders, as far as a zip names them.
	folders []string

	name    string
	options Options
	single  bool
	closers []io.Closer
	skipped skipList
}

// Open finds the videos in a file, a folder or a zip, or on standard input when name is "-".
// It reads only as much as it takes to recognise them.
func Open(name string, options Options) (*Input, error) {
	if err := options.check(); err != nil {
		return nil, err
	}
	in := &Input{name: name, options: options}
	err := in.list(name)
	if err == nil {
		err = in.findVideos()
	}
	if err != nil {
		return nil, errors.Join(err, in.Close())
	}
	return in, nil
}

// Close ends all reading from the input.
func (in *Input) Close() error {
	var err error
	for _, closer := range in.closers {
		err = errors.Join(err, closer.Close())
	}
	return err
}

// One returns the input's only video, or an error that says how to choose among several.
func (in *Input) One() (*Video, error) {
	if len(in.Videos) > 1 {
		return nil, fmt.Errorf("%s holds %d videos: choose one with --video, such as %s",
			in.name, len(in.Videos), in.Videos[0].Path)
	}
	return in.Videos[0], nil
}

// EmptyFolders returns the paths of the folders that hold neither a file nor a folder.
func (in *Input) EmptyFolders() []string {
	used := map[string]bool{}
	for _, file := range in.Files {
		for folder := path.Dir(file.Path); folder != "." && !used[folder]; folder = path.Dir(folder) {
			used[folder] = true
		}
	}
	for _, folder := range in.folders {
		used[path.Dir(folder)] = true
	}
	return slices.DeleteFunc(slices.Clone(in.folders), func(folder string) bool { return used[folder] })
}

// NewVideo returns a video in which nobody was seen.
func (in *Input) NewVideo(camera, name string) *Video {
	return &Video{
		Camera: camera, Name: name, Path: path.Join(camera, name),
		Resolution: in.options.Resolution, FPS: cmp.Or(in.options.FPS, DefaultFPS),
		AxesDeclared: in.options.Axes != "",
		input:        in, kind: kind{format: paperFormat},
	}
}

var poseExtensions = []string{".json", ".jsonl", ".ndjson", ".csv", ".tsv", ".txt", ".npy", ".npz"}

// finder sorts the files of an input into videos.
type finder struct {
	*Input
	// unread has the reason for each file that is left out.
	unread []error
	// trajectories has the video of each folder of the paper's layout, and filesIn the pose files of each folder.
	trajectories map[string]*Video
	filesIn      map[string]int
}

func (in *Input) findVideos() error {
	f := finder{Input: in, trajectories: map[string]*Video{}, filesIn: map[string]int{}}
	all := in.series()
	for _, series := range all {
		f.filesIn[path.Dir(series[0].Path)] += len(series)
	}
	for _, series := range all {
		f.addSeries(series)
	}
	if len(in.Videos) == 0 && len(f.unread) > 0 {
		return f.unread[0]
	}
	for _, err := range f.unread {
		in.options.warn(fmt.Errorf("%w; left out", err))
	}
	if len(in.Videos) == 0 {
		return errors.Join(in.Skipped(), fmt.Errorf("%s %w: no file in it that ends in %s has any",
			in.name, errEmpty, strings.Join(poseExtensions, " ")))
	}
	in.dropSeparateCopies()
	slices.SortStableFunc(in.Videos, func(a, b *Video) int { return compareNames(a.Path, b.Path) })
	if err := in.keepChosenVideo(); err != nil {
		return err
	}
	for _, v := range in.Videos {
		if v.kind.timed && !v.isPipe() && in.options.FPS == 0 && v.kind.header.FPS == 0 {
			v.measurePace()
		}
	}
	return nil
}

// addSeries adds the videos of files whose names differ only in a number: one for each, or one for all.
func (f *finder) addSeries(series []*File) {
	for i, file := range series {
		k, err := recognise(file, &f.options)
		if err != nil {
			// An empty file is a frame without people, or a track without rows. Another array may be a mask.
			if len(f.Files) == 1 || !errors.Is(err, errEmpty) && !errors.Is(err, errNoPoseArray) {
				f.unread = append(f.unread, err)
			}
			continue
		}
		folder := path.Dir(file.Path)
		k.oneFrame = k.oneFrame || k.mayBeOneFrame && len(series) > 1
		switch {
		case k.format == paperFormat && f.trajectories[folder] != nil:
			f.trajectories[folder].files = append(f.trajectories[folder].files, series[i:]...)
		case k.format == paperFormat:
			f.trajectories[folder] = f.addVideo(k, folder, "", slices.Clone(series[i:]))
		case k.oneFrame:
			f.addFrameFiles(k, folder, series)
		default:
			f.addVideo(k, folder, stem(file.Path), series[i:i+1])
			continue
		}
		return
	}
}

// addFrameFiles adds a video that has a file for each frame.
func (f *finder) addFrameFiles(k kind, folder string, series []*File) {
	name := seriesName(series[0])
	switch {
	case path.Base(folder) == separateFolder && name == "":
		folder = path.Dir(folder)
	case f.filesIn[folder] == len(series) && folder != "." && !plainFolder.MatchString(path.Base(folder)):
		name = "" // The folder is the video.
	}
	f.addVideo(k, folder, name, series)
}

// separateFolder is where AlphaPose writes each frame of its results file once more, in a file of its own.
const separateFolder = "sep-json"

// dropSeparateCopies leaves out a sep-json folder that lies beside the results file which it repeats.
func (in *Input) dropSeparateCopies() {
	withResults := map[string]bool{}
	for _, v := range in.Videos {
		if v.kind.format == alphaPoseFormat {
			withResults[path.Join(path.Dir(v.files[0].Path), separateFolder)] = true
		}
	}
	in.Videos = slices.DeleteFunc(in.Videos, func(v *Video) bool { return withResults[path.Dir(v.files[0].Path)] })
}

func (in *Input) keepChosenVideo() error {
	want, first := in.options.Video, in.Videos[0]
	if want == "" {
		return nil
	}
	in.Videos = slices.DeleteFunc(in.Videos, func(v *Video) bool {
		return v.Name != want && v.ID() != want && v.Path != want
	})
	if len(in.Videos) == 0 {
		return fmt.Errorf("--video %q: %s has no such video; its first is %s", want, in.name, first.Path)
	}
	return nil
}

// series groups the files whose names differ only in a number, in the order of that number.
func (in *Input) series() [][]*File {
	type key struct{ folder, name, extension string }
	var keys []key
	members := map[key][]*File{}
	for _, file := range in.Files {
		k := key{path.Dir(file.Path), "", strings.ToLower(path.Ext(file.Path))}
		if !in.single && !slices.Contains(poseExtensions, k.extension) && !slices.Contains(pickleExtensions, k.extension) {
			continue
		}
		file.label = nameLabel(file.Path)
		k.name = seriesName(file)
		if members[k] == nil {
			keys = append(keys, k)
		}
		members[k] = append(members[k], file)
	}
	series := make([][]*File, len(keys))
	for i, k := range keys {
		slices.SortStableFunc(members[k], func(a, b *File) int { return a.label.compare(b.label) })
		series[i] = members[k]
	}
	return series
}

// seriesName is a file's name up to its frame number or time.
func seriesName(file *File) string {
	l := file.label
	if digit := strings.IndexAny(l.prefix, "0123456789"); l.stamp && digit >= 0 {
		l.prefix = l.prefix[:digit]
	}
	return strings.TrimRight(l.prefix, "_-. ")
}

var (
	cameraAndVideo = regexp.MustCompile(`^(\d+)_(\d+)$`)
	// plainFolder matches folders that are part of a layout, and so are no camera.
	plainFolder = regexp.MustCompile(
		`(?i)^(\.|train(ing)?|test(ing)?|poses?|trajectories|labels|predictions|json|sep-json)$`,
	)
)

// addVideo names a video after its files or, when name is empty, after their folder.
func (in *Input) addVideo(k kind, folder, name string, files []*File) *Video {
	name = strings.TrimSuffix(name, "_alphapose_tracked_person")
	if name == "alphapose-results" && folder != "." { // AlphaPose calls every video's file so.
		name = ""
	}
	place := path.Join(folder, name)
	if name == "" {
		folder, name = path.Dir(folder), path.Base(folder)
	}
	if isZipName(name) {
		name = stem(name)
	}
	folder = withoutZips(folder)
	if name == "." {
		absolute, _ := filepath.Abs(in.name)
		name = stem(filepath.ToSlash(absolute))
		place = name
	}
	camera := DefaultCamera
	if m := cameraAndVideo.FindStringSubmatch(name); m != nil && k.format != paperFormat {
		camera, name = m[1], m[2]
	} else if namesCamera(folder) {
		camera = path.Base(folder)
		if unescaped, err := url.PathUnescape(camera); err == nil {
			camera = unescaped
		}
	}
	v := in.NewVideo(cmp.Or(k.header.Camera, camera), name)
	if camera != DefaultCamera && k.header.Camera != "" {
		v.folder = camera
	}
	v.Path = place
	v.kind = k
	v.files = files
	for _, file := range files {
		file.HasPoses = true
	}
	v.Resolution = cmp.Or(in.options.Resolution, k.header.Resolution, files[0].defaults.Resolution)
	v.FPS = cmp.Or(in.options.FPS, k.header.FPS, files[0].defaults.FPS, DefaultFPS)
	in.Videos = append(in.Videos, v)
	return v
}

// namesCamera reports whether the folder around a video is its camera's. In the paper's layout it always is,
// so that a camera may be called "test" or "train".
func namesCamera(folder string) bool {
	return path.Base(path.Dir(folder)) == "trajectories" || !plainFolder.MatchString(path.Base(folder))
}
