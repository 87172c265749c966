package secrets

import (
	"strings"
	"testing"
)

func TestStepKeepsOnlyWhatTouchesThePath(t *testing.T) {
	for step, want := range map[string]string{
		"RUN mkdir /app/data": "RUN mkdir /app/data",
		"RUN login hush && mkdir -p /app/data /b && chown -R a:a /app; mkdir /x": "RUN … && mkdir -p /app/data /b && chown -R a:a /app && …",
		"RUN |2 A=hush B=hush hush /bin/bash -o pipefail -c chmod 700 /app/*":    "RUN chmod 700 /app/*",
		"|1 A=hush /bin/ash -ec mkdir data":                                      "RUN mkdir data",
		"RUN |1 A=hush hush make install":                                        "RUN …",
		"RUN --mount=type=secret,id=hush A=hush mkdir /app/{data,log}":           "RUN mkdir /app/{data,log}",
		`RUN curl -H "X: hush" -o /app/data/f https://a/?sig=hush`:               "RUN curl … /app/data/f …",
		"RUN echo hush /app/data/hush >> /app/data/f":                            "RUN echo … >> /app/data/f",
		"RUN cat <<EOF > /app/data/f\nmkdir /app/data hush\nEOF":                 "RUN cat > /app/data/f",
		"RUN <<EOF\nmkdir /app/data hush\nEOF":                                   "RUN …",
		`RUN mkdir "${DIR:-hush}" $(get hush /app/data)`:                         "RUN mkdir ${DIR} …",
		"RUN if login hush; then useradd -p hush -d /app a; fi":                  "RUN … && useradd … /app …",
		`RUN sh -c "login hush; mkdir /app/data"`:                                "RUN …",
		"RUN apt-get install hush":                                               "RUN apt-get …",
		`RUN mkdir /app/data; login "hush`:                                       "RUN mkdir /app/data && …",
		"COPY --chown=app src /app":                                              "COPY --chown=app src /app",
		"COPY <<EOF /app/data/f hush EOF":                                        "COPY …",
		"ADD https://a/hush /app/data":                                           "ADD … /app/data",
		"bazel build --key hush":                                                 "bazel …",
		"":                                                                       "",
	} {
		got := Step(step, "/app/data")
		if got != want {
			t.Errorf("Step(%q) = %q, want %q", step, got, want)
		}
		if again := Step(got, "/app/data"); again != got {
			t.Errorf("%q becomes %q when a stored report is read", got, again)
		}
	}
}

func FuzzStep(f *testing.F) {
	f.Add("a <<E > /d\nb\nE\n${}")
	f.Fuzz(func(t *testing.T, script string) {
		if got := Step("RUN login hush\n"+script, "/d"); strings.Count(got, "hush") > strings.Count(script, "hush") {
			t.Errorf("got %q", got)
		}
	})
}
