// Package serve is the program's door for a browser on the same computer. It lists the
// results in one folder, takes recordings, and runs the commands that its pages ask for.
//
// Every address begins with a secret. Below it are:
//
//	GET    /                 the first page
//	GET    /samples/NAME     a test recording
//	GET    /state            the results and the jobs, as JSON
//	GET    /results/NAME/…   a file of a folder of results
//	POST   /recordings/NAME  separates the recording in the body, and answers with the job
//	POST   /results/NAME     regroups the folder, and answers with the job
//	GET    /jobs/ID          a job
//	DELETE /jobs/ID          cancels it
//
// The query of a POST holds the command's flags in their order, as in ?word=--stems&word=voice.
package serve

import (
	"context"
	"crypto/rand"
	"crypto/subtle"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"time"

	"separate"
	"separate/testdata"
)

// A Command runs the program with some arguments. It writes to stderr what a
// terminal would show there, and returns the folder of results unless it failed.
type Command func(ctx context.Context, args []string, stderr io.Writer, progress func(separate.Progress)) (folder string, ok bool)

// usualPort is taken whenever it is free, since a browser keeps what a report remembers by port.
const usualPort = "47380"

// A Server serves one folder, on the loopback interface.
type Server struct {
	dir      string
	root     *os.Root // dir, from which no path or link leads out
	listener net.Listener
	secret   string
	jobs     queue

	uploading sync.RWMutex // each upload holds it for reading
}

// Listen makes the folder if it is missing, and takes a port. The caller must then call Serve.
func Listen(dir string, command Command) (*Server, error) {
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return nil, err
	}
	root, err := os.OpenRoot(dir)
	if err != nil {
		return nil, err
	}
	listener, err := net.Listen("tcp", "127.0.0.1:"+usualPort)
	if err != nil {
		listener, err = net.Listen("tcp", "127.0.0.1:0")
	}
	if err != nil {
		return nil, errors.Join(err, root.Close())
	}
	return &Server{dir: dir, root: root, listener: listener, secret: rand.Text(), jobs: queue{command: command}}, nil
}

// URL returns the address of the first page.
func (s *Server) URL() string { return fmt.Sprintf("http://%s/%s/", s.listener.Addr(), s.secret) }

// Serve answers requests until ctx is done. It then cancels the jobs, and waits while they tidy up.
func (s *Server) Serve(ctx context.Context) error {
	defer s.root.Close()
	s.jobs.ctx = ctx
	server := &http.Server{Handler: s.guard(s.routes()), ReadHeaderTimeout: time.Minute}
	context.AfterFunc(ctx, func() { _ = server.Close() })
	if err := server.Serve(s.listener); !errors.Is(err, http.ErrServerClosed) {
		return err
	}
	s.uploading.Lock() // an upload that was cut off removes its part, and none begins
	s.jobs.wait()
	return nil
}

func (s *Server) routes() http.Handler {
	mux := http.NewServeMux()
	for pattern, answer := range map[string]func(http.ResponseWriter, *http.Request) error{
		"GET /{$}":                        writeFirstPage,
		"GET /samples/{name}":             sendSample,
		"GET /state":                      s.sendState,
		"GET /results/{folder}/{file...}": s.sendResult,
		"POST /recordings/{name}":         s.separate,
		"POST /results/{folder}":          s.regroup,
		"GET /jobs/{id}":                  s.sendJob,
		"DELETE /jobs/{id}":               s.cancelJob,
	} {
		mux.HandleFunc(pattern, func(w http.ResponseWriter, r *http.Request) {
			if err := answer(w, r); err != nil {
				refuse(w, err)
			}
		})
	}
	return http.StripPrefix("/"+s.secret, mux)
}

// The pages hold their own scripts and styles. They reach no other site, and no other site frames them.
const contentPolicy = "default-src 'self' data: 'unsafe-inline'; form-action 'none'; frame-ancestors 'none'"

// guard lets through only requests that know the secret, are addressed to this server, and come from its own pages.
func (s *Server) guard(next http.Handler) http.Handler {
	_, port, _ := net.SplitHostPort(s.listener.Addr().String())
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		header := w.Header()
		header.Set("Content-Security-Policy", contentPolicy)
		header.Set("Referrer-Policy", "same-origin")
		header.Set("X-Content-Type-Options", "nosniff")
		header.Set("Cache-Control", "no-store") // a regrouping rewrites files under the same names
		secret, _, isBelow := strings.Cut(strings.TrimPrefix(r.URL.Path, "/"), "/")
		origin := r.Header.Get("Origin")
		switch {
		case r.Host != "127.0.0.1:"+port && r.Host != "localhost:"+port, origin != "" && origin != "http://"+r.Host:
			refuse(w, refusal{http.StatusForbidden, "requests from or for other sites are refused"})
		case subtle.ConstantTimeCompare([]byte(secret), []byte(s.secret)) != 1:
			refuse(w, refusal{http.StatusForbidden, "open the whole address that separate serve printed; it is new at each start"})
		case !isBelow:
			http.Redirect(w, r, "/"+s.secret+"/", http.StatusFound)
		default:
			next.ServeHTTP(w, r)
		}
	})
}

// A refusal is an error for which the request is to blame.
type refusal struct {
	status int
	reason string
}

func (r refusal) Error() string { return r.reason }

// refuse answers with an error, in the words of the terminal.
func refuse(w http.ResponseWriter, err error) {
	status := http.StatusInternalServerError
	if refused, ok := errors.AsType[refusal](err); ok {
		status = refused.status
	}
	http.Error(w, "separate: "+err.Error(), status)
}

func sendJSON(w http.ResponseWriter, value any) error {
	w.Header().Set("Content-Type", "application/json")
	return json.NewEncoder(w).Encode(value)
}

func sendSample(w http.ResponseWriter, r *http.Request) error {
	http.ServeFileFS(w, r, testdata.Samples, r.PathValue("name"))
	return nil
}

func (s *Server) sendState(w http.ResponseWriter, _ *http.Request) error {
	results, err := s.results()
	if err != nil {
		return err
	}
	path, err := filepath.Abs(s.dir)
	if err != nil {
		return err
	}
	return sendJSON(w, map[string]any{"Dir": s.dir, "Path": path, "Results": results, "Jobs": s.jobs.list()})
}
