package wavio

import (
	"strings"

	"separate/sound"
)

// infoFields returns the chunks of an INFO list, each with its place in t.
func infoFields(t *sound.Tags) (ids []string, texts []*string) {
	return []string{"INAM", "IART", "IPRD"}, []*string{&t.Title, &t.Artist, &t.Album}
}

// readInfo takes the tags from a LIST chunk, if it is an INFO list.
func (f *riffFile) readInfo(list chunk) {
	const longest, mostFields = 4 << 10, 100
	if kind, _ := f.read(list.start, 4); string(kind) != "INFO" {
		return
	}
	ids, texts := infoFields(&f.tags)
	c, ok := f.chunkAt(list.start + 4)
	for n := 0; ok && c.start+c.size <= list.start+list.size && n < mostFields; n++ {
		for i, id := range ids {
			if c.id == id {
				body, _ := f.read(c.start, min(c.size, longest))
				*texts[i], _, _ = strings.Cut(string(body), "\x00")
			}
		}
		c, ok = f.after(c)
	}
}

// appendInfo appends a LIST chunk with the tags of text, if there are any.
func appendInfo(chunks []byte, t sound.Tags) []byte {
	var fields []byte
	ids, texts := infoFields(&t)
	for i, text := range texts {
		if *text != "" { // it ends with a zero, or two for an even size
			fields = appendChunk(fields, ids[i], []byte(*text+"\x00\x00"[len(*text)%2:]))
		}
	}
	if fields == nil {
		return chunks
	}
	return appendChunk(chunks, "LIST", append([]byte("INFO"), fields...))
}
