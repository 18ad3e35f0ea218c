//go:build unix

package main

import (
	"bytes"
	"crypto/sha256"
	"errors"
	"flag"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"
)

// Two quick runs on song.wav whose stems differ in number and content.
const (
	earlierRun = "separate --rank 4 --iterations 3 --stems-only --skip-done song.wav"
	laterRun   = "separate --rank 2 --iterations 3 --stems-only --components song.wav"
	songFolder = "separated/song"
	staging    = songFolder + "/.separate.staging"
)

// A desk is a working folder with song.wav in it, where real processes run.
type desk struct {
	*testing.T
	dir string
}

func newDesk(t *testing.T) desk {
	d := desk{t, t.TempDir()}
	d.copyIn("melody.wav", "song.wav")
	return d
}

func (d desk) check(errs ...error) {
	d.Helper()
	if err := errors.Join(errs...); err != nil {
		d.Fatal(err)
	}
}

func (d desk) path(name string) string { return filepath.Join(d.dir, name) }

func (d desk) has(name string) bool {
	_, err := os.Stat(d.path(name))
	return err == nil
}

func (d desk) copyIn(recording, name string) {
	data, err := os.ReadFile(filepath.Join("../../testdata", recording))
	d.check(err, os.MkdirAll(filepath.Dir(d.path(name)), 0o777), os.WriteFile(d.path(name), data, 0o666))
}

// start starts a shell command. The channel gives its error, with its messages, and is then closed.
func (d desk) start(line string) (*os.Process, <-chan error) {
	var messages bytes.Buffer
	cmd := exec.CommandContext(d.Context(), "sh", "-c", line)
	cmd.Dir, cmd.Stderr = d.dir, &messages
	d.check(cmd.Start())
	done := make(chan error, 1)
	go func() {
		defer close(done)
		if err := cmd.Wait(); err != nil {
			done <- fmt.Errorf("%w: %s", err, &messages)
		}
	}()
	return cmd.Process, done
}

func (d desk) run(line string) error {
	_, done := d.start(line)
	return <-done
}

// A snapshot is the hash of each file in a folder, by name.
type snapshot map[string][sha256.Size]byte

func (d desk) snapshot(folder string) snapshot {
	s, dir := snapshot{}, os.DirFS(d.path(folder))
	d.check(fs.WalkDir(dir, ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		data, err := fs.ReadFile(dir, name)
		s[name] = sha256.Sum256(data)
		return err
	}))
	return s
}

// results leaves out the lock and the staged files.
func (s snapshot) results() snapshot {
	maps.DeleteFunc(s, func(name string, _ [sha256.Size]byte) bool { return strings.HasPrefix(name, ".separate.") })
	return s
}

// bothRuns leaves the earlier run's results and a file of the user's in the
// folder. It returns them, and what the later run makes of them.
func (d desk) bothRuns() (earlier, later snapshot) {
	d.copyIn("score.mid", songFolder+"/mine.mid")
	d.check(d.run(laterRun))
	later = d.snapshot(songFolder)
	d.check(d.run(earlierRun))
	return d.snapshot(songFolder), later
}

// signalAt signals the later run as soon as a file appears, and a delay after. It returns the run's error.
func (d desk) signalAt(signal os.Signal, file string, delay time.Duration) error {
	process, done := d.start("exec " + laterRun)
	for !d.has(file) {
		select {
		case err := <-done:
			return err
		default:
		}
	}
	time.Sleep(delay)
	_ = process.Signal(signal)
	return <-done
}

// moments are the files that mark the steps of a run, from its start to the middle of its commit.
var moments = []string{
	"song.wav", songFolder + "/.separate.lock", staging + "/input.json", staging + "/1.part", staging + "/4.part",
	staging + "/journal.json", staging + "/manifest.json", staging + "/5.part", songFolder + "/components",
}

func TestASignalAtAnyMomentLosesNothing(t *testing.T) {
	for _, signal := range []syscall.Signal{syscall.SIGINT, syscall.SIGKILL} {
		t.Run(signal.String(), func(t *testing.T) {
			d := newDesk(t)
			earlier, later := d.bothRuns()
			outcomes := map[string]int{}
			for _, moment := range moments {
				for _, delay := range []time.Duration{0, 3 * time.Millisecond} {
					err := d.signalAt(signal, moment, delay)
					outcomes[d.checkInterrupted(signal, err, earlier, later)]++
				}
			}
			if t.Log(outcomes); outcomes["stopped"] == 0 {
				t.Error("no signal came in time")
			}
		})
	}
}

// checkInterrupted checks the folder after a signal and after the next run, and says how far the run had come.
func (d desk) checkInterrupted(signal syscall.Signal, err error, earlier, later snapshot) (outcome string) {
	now := d.snapshot(songFolder)
	if signal == syscall.SIGKILL {
		now = now.results()
	}
	switch {
	case maps.Equal(now, later):
		d.check(d.run(earlierRun))
		return "finished"
	case err == nil:
		d.Fatal("the run claims success without its results")
	case maps.Equal(now, earlier):
		outcome = "stopped"
	case signal == syscall.SIGKILL && d.has(staging+"/journal.json"):
		outcome = "between renames"
		for name, hash := range now {
			if hash != earlier[name] && hash != later[name] {
				d.Fatalf("%s is half-written", name)
			}
		}
	default:
		d.Fatalf("the folder holds neither run's results, after %v", err)
	}
	// No file of the size of a stem can be written, so the earlier stems must come back by themselves.
	d.check(d.run("ulimit -f 8; " + earlierRun))
	if !maps.Equal(d.snapshot(songFolder), earlier) {
		d.Fatal("the next run did not clean up")
	}
	return outcome
}

func TestAnInterruptedFirstRunLeavesNoFolder(t *testing.T) {
	d := newDesk(t)
	process, done := d.start("exec separate --rank 4 --iterations 1000000 --tolerance 0 song.wav")
	for !d.has(staging) && len(done) == 0 {
		time.Sleep(time.Millisecond)
	}
	d.check(process.Signal(os.Interrupt))
	if err := <-done; err == nil || !strings.Contains(err.Error(), "interrupted") || d.has("separated") {
		t.Errorf("got %v, and a folder: %v", err, d.has("separated"))
	}
}

// checkRefused checks that a run failed with one line and changed nothing.
func (d desk) checkRefused(err error, cause string, earlier snapshot) {
	d.Helper()
	if err == nil || !strings.Contains(err.Error(), cause) || strings.Count(err.Error(), "\n") != 1 {
		d.Errorf("got %v, want one line with %q", err, cause)
	}
	if !maps.Equal(d.snapshot(songFolder), earlier) {
		d.Fatal("the folder has changed")
	}
}

func TestAFileSizeLimitLosesNothing(t *testing.T) {
	d := newDesk(t)
	earlier, _ := d.bothRuns()
	for _, blocks := range []int{0, 1, 100} {
		for _, format := range []string{"wav", "flac"} {
			d.checkRefused(d.run(fmt.Sprintf("ulimit -f %d; %s --format %s", blocks, laterRun, format)), "file too large", earlier)
		}
	}
}

var mount = flag.Bool("mount", false, "run the test that mounts a small file system, which needs root")

func TestAFullDiskLosesNothing(t *testing.T) {
	if !*mount {
		t.Skip("mounts a file system: ask for it with -mount")
	}
	d := newDesk(t)
	d.check(d.run("mkdir separated && mount -t tmpfs -o size=8m tmpfs separated"))
	defer func() { d.check(d.run("umount separated")) }()
	earlier, later := d.bothRuns()
	// The room grows until the run fits: in large steps, then page by page through the manifest and the journal.
	const page, stemPages = 4096, 4 * 97
	midway := 0 // runs whose stems had room, and that failed on a later file
	for pages := 0; ; pages += max(1, (stemPages-pages)*2/3) {
		d.check(d.run(fmt.Sprintf("cd separated; head -c %d /dev/zero >room; cat /dev/zero >filler; rm room", pages*page)))
		err := d.run(laterRun)
		d.check(os.Remove(d.path("separated/filler")))
		if err == nil && pages > 0 {
			break
		}
		if d.checkRefused(err, "free some space", earlier); t.Failed() {
			return
		}
		if pages > 0 && strings.Contains(err.Error(), "no space left") {
			midway++
		}
	}
	if midway == 0 {
		t.Error("every run was refused before it wrote anything")
	}
	if !maps.Equal(d.snapshot(songFolder), later) {
		t.Error("the run that just fitted has wrong results")
	}
}

func TestProcessesShareOneOutputFolder(t *testing.T) {
	const run = "separate --rank 2 --iterations 3 --stems-only "
	d := newDesk(t)
	takes := []string{"drums", "flute", "piano"}
	var running []<-chan error
	for _, take := range takes {
		d.copyIn("examples/"+take+".wav", take+"/take.wav")
		for range 3 {
			_, done := d.start(run + take + "/take.wav")
			running = append(running, done)
		}
	}
	for _, done := range running {
		d.check(<-done)
	}
	folders, err := os.ReadDir(d.path("separated"))
	if d.check(err); len(folders) != len(takes) {
		t.Fatalf("the folders are %v", folders)
	}
	for _, take := range takes {
		d.check(d.run(run + "-o alone-" + take + " " + take + "/take.wav"))
		folder := "separated/take-" + take
		if !d.has(folder) {
			folder = "separated/take"
		}
		if !maps.Equal(d.snapshot(folder), d.snapshot("alone-"+take+"/take")) {
			t.Errorf("%s differs from a run by itself", folder)
		}
	}
}
