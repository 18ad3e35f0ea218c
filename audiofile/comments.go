package audiofile

import (
	"encoding/binary"
	"regexp"
	"strconv"
	"strings"

	"separate/sound"
)

// The comments that state a channel mask, and the time reference.
const layoutField, placeField = "WAVEFORMATEXTENSIBLE_CHANNEL_MASK", "TIME_REFERENCE"

// comment returns a short field of a block of Vorbis comments (RFC 9639, 8.6), or "".
func comment(block []byte, field string) string {
	at := regexp.MustCompile(`(?i)\x00{3}` + field + `=`).FindIndex(block)
	if at == nil || at[0] == 0 {
		return ""
	}
	end := min(at[0]+3+int(block[at[0]-1]), len(block)) // by its length, of which the zeros are the upper bytes
	return strings.TrimSpace(string(block[at[1]:max(end, at[1])]))
}

// parsePlace reads a time reference, which is decimal whatever zeros it starts with.
func parsePlace(text string) int64 {
	place, err := strconv.ParseUint(text, 10, 62)
	if err != nil {
		return sound.Unplaced
	}
	return int64(place)
}

// commentBlock returns the body of a block of Vorbis comments.
func commentBlock(fields [][2]string) []byte {
	text := func(body []byte, s string) []byte {
		return append(binary.LittleEndian.AppendUint32(body, uint32(len(s))), s...)
	}
	body := binary.LittleEndian.AppendUint32(text(nil, "separate"), uint32(len(fields)))
	for _, field := range fields {
		body = text(body, field[0]+"="+field[1])
	}
	return body
}
