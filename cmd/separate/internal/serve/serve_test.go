package serve

import (
	"bufio"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"io/fs"
	"net"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"separate"
)

// A site is a running server whose commands are the test's to end. Its folder has one result, song, and outside lies beside it.
type site struct {
	*testing.T
	url, dir, outside string
	started           chan []string // each command's arguments
	finish            chan bool     // ends a command, well or badly
	stop              func()
}

func (s *site) check(err error) {
	s.Helper()
	if err != nil {
		s.Fatal(err)
	}
}

func newSite(t *testing.T) *site {
	top := t.TempDir()
	s := &site{T: t, dir: filepath.Join(top, "in"), outside: filepath.Join(top, "out"), started: make(chan []string, 9), finish: make(chan bool)}
	for _, folder := range []string{filepath.Join(s.dir, "song"), s.outside} {
		s.check(os.MkdirAll(folder, 0o777))
		s.check(os.WriteFile(filepath.Join(folder, ".manifest.json"), []byte("private"), 0o666))
	}
	s.check(os.WriteFile(filepath.Join(s.dir, "song", "voice.wav"), make([]byte, 2*playerChunk), 0o666))
	s.check(os.WriteFile(filepath.Join(s.outside, "diary.txt"), []byte("private"), 0o666))
	server, err := Listen(s.dir, func(ctx context.Context, args []string, _ io.Writer, _ func(separate.Progress)) (string, bool) {
		s.started <- args
		select {
		case ok := <-s.finish:
			return "song", ok
		case <-ctx.Done():
			return "", false
		}
	})
	s.check(err)
	ctx, cancel := context.WithCancel(t.Context())
	ended := make(chan error, 1)
	go func() {
		ended <- server.Serve(ctx)
		close(ended)
	}()
	s.url, s.stop = server.URL(), func() {
		cancel()
		s.check(<-ended)
	}
	t.Cleanup(s.stop)
	return s
}

// ask makes a request, with headers as names and values in turn. An address is relative to the first page, unless it is whole.
func (s *site) ask(method, address, body string, headers ...string) (status int, answer string) {
	s.Helper()
	if !strings.HasPrefix(address, "http:") {
		address = s.url + address
	}
	request, err := http.NewRequestWithContext(s.Context(), method, address, strings.NewReader(body))
	s.check(err)
	request.Close = true
	for header := range slices.Chunk(headers, 2) {
		request.Header.Set(header[0], header[1])
	}
	request.Host = request.Header.Get("Host")
	response, err := http.DefaultClient.Do(request)
	s.check(err)
	defer response.Body.Close()
	text, err := io.ReadAll(response.Body)
	s.check(err)
	return response.StatusCode, string(text)
}

func (s *site) state(id int) string {
	var job status
	_, answer := s.ask("GET", fmt.Sprint("jobs/", id), "")
	s.check(json.Unmarshal([]byte(answer), &job))
	return job.State
}

// await waits for something; if that never comes, the tests' own time limit ends it.
func await(holds func() bool) {
	for !holds() {
		time.Sleep(5 * time.Millisecond)
	}
}

func (s *site) awaitState(id int, want string) { await(func() bool { return s.state(id) == want }) }

func (s *site) recordings() []string {
	names, err := fs.Glob(os.DirFS(filepath.Join(s.dir, recordingsDir)), "*")
	s.check(err)
	return names
}

func TestOnlyItsOwnPagesAreAnswered(t *testing.T) {
	s := newSite(t)
	home, err := url.Parse(s.url)
	s.check(err)
	if !net.ParseIP(home.Hostname()).IsLoopback() {
		t.Errorf("it listens on %s", home.Host)
	}
	for _, request := range [][2]string{
		{"GET", ""}, {"GET", "state"}, {"GET", "samples/song.wav"}, {"GET", "results/song/voice.wav"},
		{"POST", "recordings/a.wav"}, {"POST", "results/song"}, {"GET", "jobs/0"}, {"DELETE", "jobs/0"},
	} {
		method, path, origin := request[0], request[1], "http://"+home.Host
		for why, attempt := range map[string][]string{
			"no secret":      {origin + "/" + path},
			"a wrong secret": {origin + strings.ToLower(home.Path) + path},
			"another host":   {path, "Host", "other.example:" + home.Port()},
			"another origin": {path, "Origin", "http://other.example"},
			"another port":   {path, "Origin", "http://127.0.0.1:1"},
			"no origin":      {path, "Origin", "null"},
		} {
			status, answer := s.ask(method, attempt[0], "", attempt[1:]...)
			if status != http.StatusForbidden || strings.Contains(answer, home.Path) {
				t.Errorf("%s %s with %s: %d %s", method, path, why, status, answer)
			}
		}
		if status, answer := s.ask(method, path, "", "Origin", origin); status != http.StatusOK {
			t.Errorf("%s %s from its own page: %d %s", method, path, status, answer)
		}
	}
}

func TestNothingLeadsOutOfTheFolder(t *testing.T) {
	s := newSite(t)
	for _, link := range []string{"linked", "song/linked"} {
		if err := os.Symlink(s.outside, filepath.Join(s.dir, link)); err != nil {
			t.Skipf("no links here: %v", err)
		}
	}
	for _, request := range []string{
		"GET results/../../out/diary.txt", "GET results/..%2Fout/diary.txt", "GET results/song/..%2F..%2Fout%2Fdiary.txt",
		"GET results/linked/diary.txt", "GET results/song/linked/diary.txt", "GET results/song/.manifest.json", "GET results/song/",
		"POST results/linked", "POST results/..%2Fout", "POST results/song?word=--mix&word=a.wav",
		"POST recordings/a.wav?word=-o&word=..", "POST recordings/a.wav?word=--score&word=a.mid", "POST recordings/a.wav?word=--stems",
	} {
		method, path, _ := strings.Cut(request, " ")
		if status, answer := s.ask(method, path, ""); status/100 != 4 || strings.Contains(answer, "private") {
			t.Errorf("%s: %d %s", request, status, answer)
		}
	}
	s.ask("POST", "recordings/linked.wav", "sound")
	s.awaitState(0, failed)
	s.ask("POST", "recordings/..%2F..%2Fout%2Fdiary.txt", "sound")
	if args := <-s.started; filepath.Dir(args[len(args)-1]) != filepath.Join(s.dir, recordingsDir) {
		t.Errorf("the command is %q", args)
	}
}

func TestJobsWaitTheirTurnAndKeepEachRecording(t *testing.T) {
	s := newSite(t)
	for _, content := range []string{"first", "cancelled", "second", "first", "bad"} {
		s.ask("POST", "recordings/a.wav?word=-k&word=3", content)
	}
	s.ask("DELETE", "jobs/1", "")
	s.awaitState(1, cancelled)
	for _, turn := range []struct {
		id   int
		file string
		ok   bool
	}{{0, "a.wav", true}, {2, "a-2.wav", true}, {3, "a.wav", false}, {4, "a-3.wav", false}} {
		want := []string{"-k", "3", "-o", s.dir, "--", filepath.Join(s.dir, recordingsDir, turn.file)}
		if got := <-s.started; !slices.Equal(got, want) || turn.id < 4 && s.state(4) != waiting {
			t.Errorf("job %d runs %q, want %q; the last is %s", turn.id, got, want, s.state(4))
		}
		s.finish <- turn.ok
	}
	s.awaitState(4, failed)
	first, err := os.ReadFile(filepath.Join(s.dir, recordingsDir, "a.wav"))
	if got := s.recordings(); err != nil || string(first) != "first" || !slices.Equal(got, []string{"a-2.wav", "a.wav"}) {
		t.Errorf("the recordings are %q, and a.wav holds %q (%v)", got, first, err)
	}
}

// beginUpload sends the start of a recording that is said to have some length.
func (s *site) beginUpload(length int64) net.Conn {
	home, err := url.Parse(s.url)
	s.check(err)
	conn, err := net.Dial("tcp", home.Host)
	s.check(err)
	s.Cleanup(func() { _ = conn.Close() })
	_, err = fmt.Fprintf(conn, "POST %srecordings/long.wav HTTP/1.1\r\nHost: %s\r\nContent-Length: %d\r\n\r\nRIFF", home.Path, home.Host, length)
	s.check(err)
	return conn
}

func TestALargeFileIsRefusedAtOnce(t *testing.T) {
	s := newSite(t)
	line, err := bufio.NewReader(s.beginUpload(maxUpload + 1)).ReadString('\n')
	if err != nil || !strings.Contains(line, "413") || len(s.recordings()) > 0 {
		t.Errorf("the answer is %q (%v), and the recordings are %q", line, err, s.recordings())
	}
}

func TestInterruptionsLeaveNoParts(t *testing.T) {
	s := newSite(t)
	awaitRecordings := func(count int) { await(func() bool { return len(s.recordings()) == count }) }
	tab := s.beginUpload(1000)
	awaitRecordings(1)
	s.check(tab.Close())
	awaitRecordings(0)

	s.ask("POST", "recordings/running.wav", "sound")
	<-s.started
	s.ask("POST", "recordings/waiting.wav", "sound")
	s.beginUpload(1000)
	awaitRecordings(3)
	s.stop()
	if left := s.recordings(); len(left) > 0 {
		t.Errorf("%q are left", left)
	}
}

func TestOnlyAPlayerGetsAFileInPieces(t *testing.T) {
	s := newSite(t)
	for _, test := range []struct {
		asker, span string
		want        int
	}{{"audio", "bytes=9-", playerChunk}, {"audio", "bytes=0-1", 2}, {"empty", "bytes=9-", 2*playerChunk - 9}} {
		if _, answer := s.ask("GET", "results/song/voice.wav", "", "Sec-Fetch-Dest", test.asker, "Range", test.span); len(answer) != test.want {
			t.Errorf("%v: %d bytes", test, len(answer))
		}
	}
}
