package serve

import (
	"embed"
	"html/template"
	"net/http"

	"separate/cmd/separate/internal/report"
)

//go:embed page/*.html page/*.css page/*.js
var files embed.FS

var firstPage = template.Must(template.ParseFS(files, "page/index.html"))

func writeFirstPage(w http.ResponseWriter, _ *http.Request) error {
	sources, err := report.NewSources(files, "index.css", "choices.js", "results.js", "drop.js")
	if err != nil {
		return err
	}
	return firstPage.Execute(w, struct {
		report.Sources
		MaxUpload int64
		TooLarge  string
	}{sources, maxUpload, "separate: " + errTooLarge.reason})
}
