package logins

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os/exec"
	"strings"
	"time"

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

func runHelper(ctx context.Context, helper, host string) (authn.AuthConfig, error) {
	if host == imageref.DockerHub {
		host = authn.DefaultAuthKey
	}
	ctx, cancel := context.WithTimeout(ctx, helperPatience)
	defer cancel()
	cmd := exec.CommandContext(ctx, helperPrefix+helper, "get")
	cmd.Stdin, cmd.WaitDelay = strings.NewReader(host), time.Second
	output, err := cmd.Output()
	switch {
	case errors.Is(err, exec.ErrNotFound):
		return authn.AuthConfig{}, errors.New("it is not on PATH")
	case err != nil && bytes.Contains(output, []byte("credentials not found")): // the protocol's own words
		return authn.AuthConfig{}, nil
	case err != nil: // its output is not shown, as it may hold the secret
		return authn.AuthConfig{}, fmt.Errorf("it failed (%w); run it by hand to see why", err)
	}
	var reply struct{ Username, Secret string }
	if json.Unmarshal(output, &reply) != nil {
		return authn.AuthConfig{}, errors.New("its answer is not JSON")
	}
	if reply.Username == tokenUser {
		return authn.AuthConfig{IdentityToken: reply.Secret}, nil
	}
	return authn.AuthConfig{Username: reply.Username, Password: reply.Secret}, nil
}
