//go:build unix

package engine

import (
	"context"
	"errors"
	"io"
	"testing"
)

func standIn(script string) Client {
	return Client{Name: Podman, Program: "sh", Flags: []string{"-c", script}}
}

func TestAFailureIsToldInTheClientsWords(t *testing.T) {
	for script, want := range map[string]string{
		`printf 'WARN old\nError: no space\nSee --help\n' >&2; exit 125`: "podman info: no space",
		`printf 'first\nlast\n' >&2; exit 1`:                             "podman info: last",
		`exit 3`:                                                         "podman info: exit status 3",
	} {
		if err := standIn(script).Run(t.Context(), nil, nil, "info"); err == nil || err.Error() != want {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestEitherEndOfAStreamCanFail(t *testing.T) {
	ours := errors.New("ours")
	if err := standIn("exec cat").Load(t.Context(), func(context.Context, io.Writer) error { return ours }); !errors.Is(err, ours) {
		t.Errorf("a load whose archive broke off gave %v", err)
	}
	if err := standIn("exec yes").Save(t.Context(), "app", func(context.Context, io.Reader) error { return ours }); !errors.Is(err, ours) {
		t.Errorf("a save whose reader gave up gave %v", err)
	}
	if standIn("echo part; exit 1").Save(t.Context(), "app", func(context.Context, io.Reader) error { return nil }) == nil {
		t.Error("a part of an image passed for the whole")
	}
}
