package filename

import "testing"

func TestWithoutFolders(t *testing.T) {
	for word, want := range map[string]string{
		"/home/ann/a.wav": "a.wav", `C:\Users\ann\a.wav`: "a.wav", `\\server\ann\a.wav`: "a.wav", "/home/a=b/c=d.wav": "c=d.wav",
		"v=/home/ann/a.wav@1-2": "v=a.wav@1-2", "W=d:/ann/w.csv": "W=w.csv", "kick=/home/ann/kicks/": "kick=kicks", "AC/DC=/home/ann/a.wav": "AC/DC=a.wav",
		"takes/a.wav": "takes/a.wav", "v=../a.wav": "v=../a.wav", "v=@1-2": "v=@1-2", "3/4": "3/4", "-": "-", "/home/\xe9/a\xe9.wav": "a\xe9.wav",
	} {
		if got := WithoutFolders(word); got != want {
			t.Errorf("%q: got %q, want %q", word, got, want)
		}
	}
}
