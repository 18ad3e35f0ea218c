package main

import (
	"bufio"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"
)

// served times the page's karaoke, from the drop of a recording until its report has arrived.
func (b *bench) served(ctx context.Context) error {
	cmd := exec.CommandContext(ctx, b.product, "serve", "--no-browser", filepath.Join(b.scratch, "served"))
	stdout, err := cmd.StdoutPipe()
	if err != nil {
		return err
	}
	if err := cmd.Start(); err != nil {
		return err
	}
	defer func() { _, _ = cmd.Process.Kill(), cmd.Wait() }()
	home, err := bufio.NewReader(stdout).ReadString('\n')
	if err != nil {
		return err
	}
	whole, err := drop(ctx, strings.TrimSpace(home), b.input)
	if err != nil {
		return err
	}
	clip, err := drop(ctx, strings.TrimSpace(home), b.clip)
	if err == nil {
		fmt.Printf("| karaoke in the browser, from drop to report | %s | on 10 s: %s | | |\n", duration(whole), duration(clip))
	}
	return err
}

// drop makes the requests that the page does, and returns the seconds that they take.
func drop(ctx context.Context, home, path string) (float64, error) {
	file, err := os.Open(path)
	if err != nil {
		return 0, err
	}
	defer file.Close()
	var job struct {
		ID                      int
		State, Messages, Folder string
	}
	start := time.Now()
	answer, err := request(ctx, http.MethodPost, home+"recordings/"+filepath.Base(path)+"?word=--stems&word=voice", file)
	for ; err == nil; time.Sleep(20 * time.Millisecond) {
		if err := json.Unmarshal(answer, &job); err != nil {
			return 0, err
		}
		switch job.State {
		case "done":
			_, err = request(ctx, http.MethodGet, home+job.Folder+"report.html", nil)
			return time.Since(start).Seconds(), err
		case "failed":
			return 0, fmt.Errorf("the job failed: %s", job.Messages)
		}
		answer, err = request(ctx, http.MethodGet, fmt.Sprint(home, "jobs/", job.ID), nil)
	}
	return 0, err
}

func request(ctx context.Context, method, url string, body io.Reader) ([]byte, error) {
	r, err := http.NewRequestWithContext(ctx, method, url, body)
	if err != nil {
		return nil, err
	}
	answer, err := http.DefaultClient.Do(r)
	if err != nil {
		return nil, err
	}
	defer answer.Body.Close()
	if answer.StatusCode != http.StatusOK {
		return nil, fmt.Errorf("%s: %s", url, answer.Status)
	}
	return io.ReadAll(answer.Body)
}
