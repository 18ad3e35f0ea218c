package batch

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"unicode"

	"separate/cmd/separate/internal/outdir"
)

// An Input is the path of a recording, or of something that should have held some.
type Input struct {
	Path string
	Err  error
}

// The extensions of the files in a folder that are taken for recordings.
var (
	audioExtensions = strings.Fields(`.wav .wave .bwf .rf64 .w64 .flac .mp3 .mp2 .ogg .oga .opus
		.aif .aiff .aifc .m4a .aac .caf .wma .wv .ape .au .mka .m4b .amr .ac3 .dsf .dff`)
	videoExtensions = strings.Fields(".mp4 .m4v .mov .mkv .webm .avi .mpg .mpeg .mts .m2ts .wmv .flv .3gp .ogv")
)

// Find returns the recordings that the arguments name, each once, and warnings.
// A folder stands for the recordings anywhere under it, in the order of their
// paths, but for hidden files, results of ours, and the guides, which may be folders.
//
// Results, and what lies in a folder of examples, are taken by name only if nothing else is,
// since a shell's pattern that matches the recordings matches those too.
func Find(args, guides []string) (inputs []Input, warnings []string) {
	var leftOut []Input
	isGuide := map[string]bool{}
	for _, path := range guides {
		isGuide[identity(path)] = true
	}
	for _, arg := range Expand(args) {
		found, holder := []Input{{Path: arg}}, filepath.Dir(identity(arg))
		if arg != "-" && IsFolder(arg) {
			found, holder = walk(arg, isGuide), identity(arg)
		} else if outdir.IsOutput(arg) {
			leftOut = append(leftOut, found...)
			warnings = append(warnings, arg+": left out, as it is a result of an earlier run; to separate it, name it alone")
			continue
		}
		if isGuide[holder] {
			leftOut = append(leftOut, found...)
			warnings = append(warnings, arg+": left out, as it is among the examples; to separate it, name it alone")
			continue
		}
		inputs = append(inputs, found...)
	}
	if len(inputs) == 0 {
		return distinct(leftOut), nil
	}
	return distinct(inputs), warnings
}

// Expand replaces each argument that is no file, and has * or ?, by the files that
// it matches in any letter case. The shells of Windows leave that to the program.
func Expand(args []string) (paths []string) {
	for _, arg := range args {
		var matches []string
		if _, err := os.Lstat(arg); err != nil && strings.ContainsAny(arg, "*?") {
			matches, _ = filepath.Glob(globOf(arg))
			matches = slices.DeleteFunc(matches, func(path string) bool { return strings.HasPrefix(filepath.Base(path), ".") })
		}
		if len(matches) == 0 {
			matches = []string{arg}
		}
		paths = append(paths, matches...)
	}
	return paths
}

// globOf spells a pattern for filepath.Glob. Letter case counts only in the folders.
func globOf(pattern string) string {
	dir, name := filepath.Split(pattern)
	glob := strings.ReplaceAll(dir, "[", "[[]")
	for _, r := range name {
		if r == '[' || unicode.IsLetter(r) {
			glob += "[" + string(unicode.ToLower(r)) + string(unicode.ToUpper(r)) + "]"
		} else {
			glob += string(r)
		}
	}
	return glob
}

// ErrOnlyResults is the error of a folder whose recordings are all stems of ours.
var ErrOnlyResults = errors.New("the folder holds only results of earlier runs: name a stem to split it further, or use separate regroup")

func walk(root string, isGuide map[string]bool) (inputs []Input) {
	results, guides := 0, 0
	seen := map[string]bool{} // a link may lead back to a folder above it
	var enter func(dir string)
	enter = func(dir string) {
		seen[identity(dir)] = true
		entries, err := os.ReadDir(dir)
		if err != nil {
			inputs = append(inputs, Input{dir, fmt.Errorf("cannot list the folder: %w", errors.Unwrap(err))})
		}
		for _, entry := range entries {
			path := filepath.Join(dir, entry.Name())
			switch {
			case strings.HasPrefix(entry.Name(), ".") || !IsFolder(path) && !IsRecording(path) || seen[identity(path)]:
			case isGuide[identity(path)]:
				guides++
			case IsFolder(path):
				enter(path)
			case outdir.IsOutput(path):
				results++
			default:
				inputs = append(inputs, Input{Path: path})
			}
		}
	}
	enter(root)
	switch {
	case len(inputs) > 0:
		return inputs
	case guides > 0:
		return []Input{{root, errors.New("the folder's recordings are all examples: name those to separate")}}
	case results > 0:
		return []Input{{root, ErrOnlyResults}}
	}
	return []Input{{root, errors.New("the folder holds no recordings: name an audio file, or a folder of .wav, .flac, .mp3, .mp4 or such files")}}
}

// IsRecording reports whether a file in a folder is taken for a recording, by its
// extension. A broken link is a recording that will fail.
func IsRecording(path string) bool {
	if !slices.Contains(audioExtensions, strings.ToLower(filepath.Ext(path))) && !IsVideo(path) {
		return false
	}
	info, err := os.Stat(path)
	return err != nil || info.Mode().IsRegular()
}

// IsVideo reports whether a file has the extension of a video.
func IsVideo(path string) bool {
	return slices.Contains(videoExtensions, strings.ToLower(filepath.Ext(path)))
}

// IsFolder reports whether a path is a folder, or a link to one.
func IsFolder(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}

func distinct(inputs []Input) []Input {
	seen := map[string]bool{}
	return slices.DeleteFunc(inputs, func(in Input) bool {
		id := identity(in.Path)
		again := seen[id]
		seen[id] = true
		return again
	})
}

// identity returns the same text for all paths of a file, hard links apart.
func identity(path string) string {
	absolute, _ := filepath.Abs(path)
	if target, err := filepath.EvalSymlinks(absolute); err == nil {
		return target
	}
	return path
}
