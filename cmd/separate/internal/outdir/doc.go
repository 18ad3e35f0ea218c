// Package outdir keeps the folder of results of one input, and loses nothing in it.
//
// [Claim] picks and locks the folder. [Folder.Create] stages files in a hidden
// folder inside it, where no earlier result is touched. [Folder.Commit] writes
// down the renames that will exchange old files for new ones, makes them, and
// last of all renames the new manifest into place. Until that last rename the
// list can be undone: by Commit when a step fails, and by the next Claim when
// the process was killed.
//
// A file is deleted only if the manifest lists it and its hash is the listed
// one. Any other file stays, under another name if it is in the way.
package outdir
