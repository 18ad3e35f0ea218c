package serve

import (
	"context"
	"fmt"
	"net/http"
	"net/url"
	"path/filepath"
	"runtime/debug"
	"slices"
	"strconv"
	"strings"
	"sync"

	"separate"
)

// The states of a job.
const (
	waiting   = "waiting"
	running   = "running"
	done      = "done"
	failed    = "failed"
	cancelled = "cancelled"
)

// A status is what the pages know of a job. page/jobs.js of the report reads it.
type status struct {
	ID       int
	Title    string
	State    string
	Stage    string
	Share    float64 // of the work, from 0 to 1
	Messages string  // standard error
	Folder   string  // the address of its results, from the first page
}

// A task is one job, which is one command. It goes on when the page that asked for it is closed.
type task struct {
	ctx     context.Context
	cancel  context.CancelFunc
	command Command
	ended   chan struct{}

	mu     sync.Mutex
	status status
}

func (t *task) change(apply func(*status)) {
	t.mu.Lock()
	defer t.mu.Unlock()
	apply(&t.status)
}

func (t *task) now() status {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.status
}

// Write takes the job's standard error.
func (t *task) Write(text []byte) (int, error) {
	t.change(func(s *status) { s.Messages += string(text) })
	return len(text), nil
}

// run runs the program, and reports whether it succeeded.
func (t *task) run(args []string) bool {
	folder, ok := t.command(t.ctx, args, t, func(p separate.Progress) {
		t.change(func(s *status) { s.Stage, s.Share = p.Stage, float64(p.Done)/float64(max(p.Total, 1)) })
	})
	if ok {
		t.change(func(s *status) { s.Folder = folderURL(filepath.Base(folder)) })
	}
	return ok
}

func folderURL(name string) string { return "results/" + url.PathEscape(name) + "/" }

// A queue runs jobs one at a time, in the order of their coming, so that memory stays as for one run.
type queue struct {
	ctx     context.Context
	command Command

	mu   sync.Mutex
	jobs []*task
}

// wait returns once every job has ended.
func (q *queue) wait() {
	q.mu.Lock()
	jobs := q.jobs
	q.mu.Unlock()
	for _, t := range jobs {
		<-t.ended
	}
}

// add queues some work, which reports whether it succeeded. The work is called
// also if the job is cancelled while it waits, so that it can tidy up.
func (q *queue) add(title string, work func(*task) bool) status {
	q.mu.Lock()
	defer q.mu.Unlock()
	t := &task{command: q.command, ended: make(chan struct{}), status: status{ID: len(q.jobs), Title: title, State: waiting}}
	t.ctx, t.cancel = context.WithCancel(q.ctx)
	before := q.jobs
	q.jobs = append(q.jobs, t)
	go func() {
		defer close(t.ended)
		defer t.cancel()
		for _, other := range before {
			select {
			case <-other.ended:
			case <-t.ctx.Done():
			}
		}
		t.change(func(s *status) { s.State = running })
		state := done
		if !work(t) {
			state = failed
		}
		if state == failed && t.ctx.Err() != nil {
			state = cancelled
		}
		t.change(func(s *status) { s.State = state })
		debug.FreeOSMemory()
	}()
	return t.now()
}

func (q *queue) list() []status {
	q.mu.Lock()
	defer q.mu.Unlock()
	all := make([]status, len(q.jobs))
	for i, t := range q.jobs {
		all[i] = t.now()
	}
	return all
}

// of returns the job that a request names.
func (q *queue) of(r *http.Request) (*task, error) {
	q.mu.Lock()
	defer q.mu.Unlock()
	id, err := strconv.Atoi(r.PathValue("id"))
	if err != nil || id < 0 || id >= len(q.jobs) {
		return nil, refusal{http.StatusNotFound, "there is no such job"}
	}
	return q.jobs[id], nil
}

func (s *Server) sendJob(w http.ResponseWriter, r *http.Request) error {
	t, err := s.jobs.of(r)
	if err != nil {
		return err
	}
	return sendJSON(w, t.now())
}

func (s *Server) cancelJob(w http.ResponseWriter, r *http.Request) error {
	t, err := s.jobs.of(r)
	if err != nil {
		return err
	}
	t.cancel()
	return sendJSON(w, t.now())
}

// flagsOf returns a request's flags, each with its value. Those allowed name no file, so none leads out of the folder.
func flagsOf(r *http.Request, allowed ...string) ([]string, error) {
	query, err := url.ParseQuery(r.URL.RawQuery)
	if err != nil {
		return nil, refusal{http.StatusBadRequest, err.Error()}
	}
	for flag := range slices.Chunk(query["word"], 2) {
		if len(flag) < 2 || !slices.Contains(allowed, flag[0]) {
			return nil, refusal{http.StatusBadRequest, fmt.Sprintf("%q: the page takes only %s, each with a value", flag[0], strings.Join(allowed, ", "))}
		}
	}
	return query["word"], nil
}
