package table

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"gonum.org/v1/gonum/mat"
)

// show spells a table as "corner [columns] [rows] [values]".
func show(t *Table) string {
	values := mat.Formatted(t.Values, mat.FormatMATLAB())
	return fmt.Sprintf("%s %v %v %.7g", t.Corner, t.Columns, t.Rows, values)
}

const (
	labelled = "fruit [x y] [fig kiwi] [1.5 2; 3 1234.5]"
	bare     = " [] [] [1.5 2; 3 1234.5]"
	headed   = " [x y] [] [1.5 2; 3 1234.5]"
)

var sheets = []struct {
	name, text, want string
	layout           Layout
	warning          string
}{
	{name: "clean", text: "fruit,x,y\nfig,1.5,2\nkiwi,3,1234.5\n", want: labelled},
	{name: "tabs, CRLF, BOM", text: "\ufefffruit\tx\ty\r\nfig\t1.5\t2\r\nkiwi\t3\t1234.5", want: labelled},
	{name: "CR, quotes, spaces", text: "\"fruit\", x , y\r fig, \"1.5\", 2\rkiwi,3 ,1.2345E+03\r", want: labelled},
	{name: "decimal commas", text: "sep=;\nfruit;x;y\nfig;1,5;2\nkiwi;3;1.234,5\n", want: labelled},
	{name: "spaced thousands", text: "fruit;x;y\nfig;1,5;２\nkiwi;3;1\u00a0234,5\n", want: labelled},
	{name: "thousands commas", text: "fruit,x,y\nfig,1.5,2\nkiwi,3,\"1,234.5\"\n", want: labelled},
	{name: "titles and gaps", text: "# Exported: today\nHarvest,,\nYear,2024\n,,\nfruit,x,y,\nfig,1.5,2,\n  \nkiwi,3,1234.5,\n,,,\n", want: labelled},
	{name: "two header rows", text: "Details,Values,\nfruit,x,y\nfig,1.5,2\nkiwi,3,1234.5\n", want: labelled},
	{name: "margin", text: ",fruit,x,y\n,fig,1.5,2\n,kiwi,3,1234.5\n", want: labelled},
	{name: "labels last", text: "x,y,fruit\n1.5,2,fig\n3,1234.5,kiwi\n", want: labelled},
	{name: "remarks", text: "fruit,x,y,note\nfig,1.5,2,ripe\nkiwi,3,1234.5,\n", want: labelled, warning: `column 4 ("note") holds text`},
	{name: "total", text: "fruit,x,y\nfig,1.5,2\nkiwi,3,1234.5\nTotal,4.5,1236.5\n", layout: Layout{Totals: Yes}, want: labelled},
	{name: "Total, the company", text: "firm,x\nBP,1\nEni,2\nTotal,7\n", layout: Layout{Totals: No}, want: "firm [x] [BP Eni Total] [1; 2; 7]"},
	{name: "bare", text: "1.5,2\n3,1234.5\n", want: bare},
	{name: "bare with a title", text: "My data\n1.5,2\n3,1234.5\n", want: bare},
	{name: "bare with decimal commas", text: "1,5;2\n3;1234,5\n", want: bare},
	{name: "UTF-16", text: "\xff\xfe1\x00\t\x002\x00\n\x00", want: " [] [] [1 2]"},
	{name: "numpy.savetxt", text: "# x y\n1.5e+00 2.0e+00\n3.0e+00  1.2345e+03\n", want: headed},
	{name: "numpy.savetxt with commas", text: "# x,y\n1.5,2\n3,1234.5\n", want: headed},
	{name: "pandas", text: ",0,1\n0,5,6\n1,7,8\n", want: " [0 1] [0 1] [5 6; 7 8]"},
	{name: "R", text: "\"x\" \"y\"\n\"1\" 5 6\n\"2\" 7 8\n", want: " [x y] [1 2] [5 6; 7 8]"},
	{name: "years", text: "land,2019,2020\nPeru,5,6\n", layout: Layout{Header: Yes}, want: "land [2019 2020] [Peru] [5 6]"},
	{name: "years as integers", text: "2019,2020\n5,6\n", layout: Layout{Header: No}, want: " [] [] [2019 2020; 5 6]"},
	{name: "labels alone", text: "fig,1,2\nkiwi,3,4\n", want: " [] [fig kiwi] [1 2; 3 4]"},
	{name: "dates", text: "day;x\n01.02.2024;1,5\n02.02.2024;1.250\n", want: "day [x] [01.02.2024 02.02.2024] [1.5; 1250]"},
	{name: "templates", text: "hz,1,2\n0,5,6\n10.7,7,8\n", want: "hz [1 2] [0 10.7] [5 6; 7 8]"},
	{name: "one column", text: "x\n1\n2\n", want: " [x] [] [1; 2]"},
	{name: "thousands by the other cells", text: "\"1,234\",0.5\n", want: " [] [] [1234 0.5]"},
	{name: "decimals by the separator", text: "1,234;5\n", want: " [] [] [1.234 5]"},
	{name: "a label proves no mark", text: "row,x\n\"1,5\",8.125\n", want: "row [x] [1,5] [8.125]"},
	{name: "both totals", text: "k,a,b,all\nx,1,5,6\ny,2,0,2\nz,3,5,8\n", layout: Layout{Totals: Yes}, want: "k [a b] [x y] [1 5; 2 0]"},
	{name: "points along x", text: "x,y\n0.5,3\n1,2\n1.5,7\n", want: " [x y] [] [0.5 3; 1 2; 1.5 7]"},
	{name: "an H of ours", text: "component,year,Total\ncomponent1,1,2\n", want: "component [year Total] [component1] [1 2]"},
	{name: "told of labels", text: "7,8,9\n1,2,3\n", layout: Layout{Header: Yes, Labels: Yes}, want: "7 [8 9] [1] [2 3]"},
	{name: "told of none", text: "id,x\n1,2\n", layout: Layout{Labels: No}, want: " [id x] [] [1 2]"},
	{name: "told of no header", text: "a,2019,2020\nb,1,2\n", layout: Layout{Header: No}, want: " [] [a b] [2019 2020; 1 2]"},
}

func TestSheets(t *testing.T) {
	for _, c := range sheets {
		got, err := Parse([]byte(c.text), c.layout)
		if err != nil {
			t.Errorf("%s: %v", c.name, err)
			continue
		}
		if show(got) != c.want {
			t.Errorf("%s: got %q, want %q", c.name, show(got), c.want)
		}
		if all := strings.Join(got.Warnings, "\n"); !strings.Contains(all, c.warning) || c.warning == "" && all != "" {
			t.Errorf("%s: warnings %q, want %q", c.name, all, c.warning)
		}
	}
}

var faults = [][2]string{
	{"x,y\n1,2\n\n3,-4\n", `row 4, column 2 ("y"): "-4" is negative`},
	{"x,y\n1,2\n3,−4\n", `"−4" is negative`},
	{"1,2\n3,\n", "row 2, column 2: the cell is empty"},
	{"1,\n3,4\n", "row 1, column 2: the cell is empty"},
	{",2\n3,4\n5,6\n", "row 1, column 1: the cell is empty"},
	{"1\t\t3\n4\t5\t6\n", "row 1, column 2: the cell is empty"},
	{"x,y,z\n1,2\n3,4\n", `row 2, column 3 ("z"): the cell is empty`},
	{"1,n/a\n3,4\n", `row 1, column 2: "n/a" is not a number`},
	{"x,y\nn/a,n/a\n3,4\n5,6\n", `row 2, column 1 ("x"): "n/a" is not a number`},
	{"x,y\nabout 1,2\n3,4\n5,6\n", `row 2, column 1 ("x"): "about 1" is not a number`},
	{"a,x,y\nb,1,\nc,n/a,n/a\nd,3,4\ne,5,6\n", `row 2, column 3 ("y"): the cell is empty`},
	{"x,y\n1,2\n3,NaN\n", `"NaN" is not a number`},
	{"x,y\n1,2\n3,inf\n", `"inf" is not a number`},
	{"x,y\n1,2\n3,0x10\n", `"0x10" is not a number`},
	{"x,y\n1,2\n3,10²\n", `"10²" is not a number`},
	{"x,y\n1,2\n3,1e39\n", `"1e39" is too large`},
	{"x,y\n1,2 kg\n3,4 kg\n", `"2 kg" is not a number`},
	{"x,y\n1,\n3,NA\n", `row 2, column 2 ("y"): the cell is empty`},
	{"x,y,z\n1,NaN,2\n3,NaN,4\n", `row 2, column 2 ("y"): "NaN" is not a number`},
	{"x,y\n1,\"1,234\"\n", `"1,234" may have a decimal mark or a thousands mark`},
	{"1.234;5\n", `"1.234" may have a decimal mark or a thousands mark`},
	{"x,y\n1,2\n3,4\n5,6,7\n", "row 4 has 3 cells where the others have 2"},
	{"x,y\n", "no table of numbers"},
	{"\n \n", "empty"},
	{"RIFF" + strings.Repeat("1\x00", 20), "not a text file"},
	{"PK\x03\x04", "save the table in it as CSV"},
	{strings.Repeat("1,", MaxColumns+1), "limit of 1000000 columns"},
}

func TestFaultsAreNamed(t *testing.T) {
	for _, c := range faults {
		if got, err := Parse([]byte(c[0]), Layout{}); err == nil {
			t.Errorf("%.40q: read as %s", c[0], show(got))
		} else if !strings.Contains(err.Error(), c[1]) {
			t.Errorf("%.40q: got %q, want %q", c[0], err, c[1])
		}
	}
}

func TestWhatMayNotBeValuesIsAskedAbout(t *testing.T) {
	for _, c := range [][3]string{
		{"sample,41,43,57\nA,0.1,0.5,0.3\nB,0.2,0.4,0.1\n", "row 1", "header"},
		{"nm,400,410,420\na,500,100,700\n", "row 1", "header"},
		{"land,2020,2019\nPeru,50000,60000\n", "row 1", "header"},
		{",7,3\na,5,6\nb,1,9\n", "row 1", "header"},
		{"item,Q1,2020\na,5,6\nb,1,9\n", "row 1", "header"},
		{"0.3,0.4,0.7,1.1,1.2,2\n5,1,4,2,6,3\n", "row 1", "header"},
		{"user_id,a,b\n7,1,5\n3,2,4\n", `column 1 ("user_id")`, "labels"},
		{"p,a,b\n20011,1,5\n10977,2,4\n15000,3,3\n", `column 1 ("p")`, "labels"},
		{"t,a,b,c\n0.5,5,1,7\n1,0,1,1\n1.5,4,4,4\n", `column 1 ("t")`, "labels"},
		{"land,year,a\nPeru,2019,5\nPeru,2020,6\n", `column 2 ("year")`, "labels"},
		{"a,b,c,n\n5,1,7,1\n0,1,1,2\n4,4,4,3\n", `column 4 ("n")`, "labels"},
		{"k,a,b,all\nx,1,5,6\ny,2,0,2\nz,4,5,9\n", `column 4 ("all")`, "totals"},
		{"k,a,b,c\nx,1,5,3\ny,2,0,7\n\nΣ,3,5,10\n", "row 5", "totals"},
		{"k,a\nx,1\nSubtotal,1\ny,2\n", "row 3", "totals"},
	} {
		_, err := Parse([]byte(c[0]), Layout{})
		if d, ok := errors.AsType[Doubt](err); !ok || !strings.HasPrefix(d.Cause, c[1]) || d.Setting != c[2] {
			t.Errorf("%q: got %+v, want a doubt about %s for %s", c[0], err, c[1], c[2])
		}
		if _, err := Parse([]byte(c[0]), Layout{Yes, Yes, No}); err != nil {
			t.Errorf("%q, with all settled: %v", c[0], err)
		}
	}
}

func TestLabelsAreNumbersAsTheValuesAre(t *testing.T) {
	for _, text := range []string{"hz,a\n875,0.5\n1125,2\n", "hz;a\n875;0,5\n1.125;2\n", "hz,a\n875,0.5\n\"1,125\",2\n", "hz\ta\n875,0\t5\n1.125\t2\n"} {
		table, err := Parse([]byte(text), Layout{})
		if err != nil {
			t.Fatal(err)
		}
		if got, err := table.RowNumbers(); err != nil || fmt.Sprint(got) != "[875 1125]" {
			t.Errorf("%q: got %v, %v", text, got, err)
		}
	}
}

func TestHugeFileIsRefusedUnread(t *testing.T) {
	path := filepath.Join(t.TempDir(), "huge.csv")
	if err := os.WriteFile(path, nil, 0o600); err != nil {
		t.Fatal(err)
	}
	if err := os.Truncate(path, MaxBytes+1); err != nil {
		t.Fatal(err)
	}
	if _, err := ReadFile(path, Layout{}); err == nil || !strings.Contains(err.Error(), "limit of 1024 MiB") {
		t.Errorf("got %v", err)
	}
}

func TestRowsKeepTheirLines(t *testing.T) {
	sheet, err := ParseSheet([]byte("Title\r\n\r\n\"two\r\nlines\";e\u0301\r\n# aside\r\nx;-1,5;\r\n"))
	if err != nil {
		t.Fatal(err)
	}
	var got []string
	for row := range sheet.Rows() {
		got = append(got, fmt.Sprintf("%d%q", row.Line, row.Cells))
	}
	if want := `1["Title"] 3["two\nlines" "é"] 6["x" "-1,5"]`; strings.Join(got, " ") != want {
		t.Errorf("got %s, want %s", got, want)
	}
	if v, err := sheet.Number("-1,5"); v != -1.5 || err != nil {
		t.Errorf("got %v, %v", v, err)
	}
}
