package filename

import "regexp"

// folders matches those of an absolute path of any system, alone or after NAME=.
var folders = regexp.MustCompile(`(?s)^([^=]*=)??(?:[A-Za-z]:)?[/\\](?:.*[/\\])?([^/\\]+)[/\\]*$`)

// WithoutFolders returns a word of a command line as it may be handed on. An
// absolute path, which tells who the user is, becomes the name of its file.
func WithoutFolders(word string) string { return folders.ReplaceAllString(word, "$1$2") }
