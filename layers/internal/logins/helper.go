package logins

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os/exec"
	"time"

	"github.com/docker/docker-credential-helpers/client"
	"github.com/docker/docker-credential-helpers/credentials"
	"github.com/google/go-containerregistry/pkg/authn"

	"github.com/uidready/uidready/layers/imageref"
)

const (
	helperPrefix = "docker-credential-"
	// tokenUser is the user name by which a helper marks its secret as an identity token.
	tokenUser = "<token>"
	// helperPatience leaves time to unlock a keychain.
	helperPatience = time.Minute
	// answerLifetime is well below that of the short-lived passwords that cloud helpers give.
	answerLifetime = 5 * time.Minute
)

type answer struct {
	secret  authn.AuthConfig
	err     error
	expires time.Time
}

// ask runs one helper at a time, and remembers the answer, since a helper may be slow or may prompt.
func (k *Keychain) ask(ctx context.Context, helper, host string) (authn.AuthConfig, error) {
	k.mu.Lock()
	defer k.mu.Unlock()
	key := [2]string{helper, host}
	a := k.answers[key]
	if time.Now().After(a.expires) {
		a.secret, a.err = runHelper(ctx, helper, host)
		if a.expires = time.Now().Add(answerLifetime); ctx.Err() == nil {
			k.answers[key] = a
		}
	}
	return a.secret, a.err
}

// program is a helper that can be cancelled and keeps off our stderr, unlike the library's.
type program struct{ *exec.Cmd }

func (p program) Input(in io.Reader) { p.Stdin = in }

func runHelper(ctx context.Context, helper, host string) (authn.AuthConfig, error) {
	if host == imageref.DockerHub {
		host = authn.DefaultAuthKey
	}
	ctx, cancel := context.WithTimeout(ctx, helperPatience)
	defer cancel()
	var cmd *exec.Cmd
	reply, err := client.Get(func(args ...string) client.Program {
		cmd = exec.CommandContext(ctx, helperPrefix+helper, args...)
		cmd.WaitDelay = time.Second
		return program{cmd}
	}, host)
	// The library's errors quote the helper's output, which may hold the secret.
	switch {
	case credentials.IsErrCredentialsNotFound(err):
		return authn.AuthConfig{}, nil
	case errors.Is(cmd.Err, exec.ErrNotFound):
		return authn.AuthConfig{}, errors.New("it is not on PATH")
	case err != nil && cmd.ProcessState == nil:
		return authn.AuthConfig{}, errors.New("it could not be started; run it by hand to see why")
	case err != nil && !cmd.ProcessState.Success():
		return authn.AuthConfig{}, fmt.Errorf("it failed (%s); run it by hand to see why", cmd.ProcessState)
	case err != nil:
		return authn.AuthConfig{}, errors.New("its answer is not JSON")
	}
	if reply.Username == tokenUser {
		return authn.AuthConfig{IdentityToken: reply.Secret}, nil
	}
	return authn.AuthConfig{Username: reply.Username, Password: reply.Secret}, nil
}
