package fixups

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/uidready/uidready/layers"
	"github.com/uidready/uidready/scanner"
	"github.com/uidready/uidready/scanner/plan/containerfile"
	"github.com/uidready/uidready/scanner/provenance"
	"github.com/uidready/uidready/scanner/report"
)

// Patch plans a repair as Repair does, and spells it as a change to the Containerfile that built the image. It writes no image.
// The targets hold one image, once for each pod. The reports describe what the changed file will build.
func Patch(ctx context.Context, client *layers.Client, targets []scanner.Target, file *provenance.File, options Options) (*containerfile.Patch, []report.Image, error) {
	copies, err := options.prepare()
	if err != nil {
		return nil, nil, err
	}
	r := repairer{client: client, options: options, copies: copies}
	ctx, cancel := r.withTimeout(ctx)
	defer cancel()
	patch, images, err := r.patch(ctx, targets, file)
	return patch, images, r.explainTimeout(err)
}

func (r repairer) patch(ctx context.Context, targets []scanner.Target, file *provenance.File) (*containerfile.Patch, []report.Image, error) {
	sources, err := r.client.Open(ctx, targets[0].Reference, targets[0].Platform)
	if err != nil {
		return nil, nil, err
	}
	source, err := onlySource(targets[0].Reference, sources)
	if err != nil {
		return nil, nil, err
	}
	defer source.Close()
	if len(source.Images) != 1 {
		return nil, nil, errors.New("a diff is made for one platform; choose it")
	}
	scratch, err := os.MkdirTemp("", "uidready-fix-")
	if err != nil {
		return nil, nil, err
	}
	defer os.RemoveAll(scratch)
	p, err := r.newPlatform(ctx, source, source.Images[0], targets, scratch)
	if err != nil {
		return nil, nil, err
	}
	defer p.spool.Close()
	build, err := file.Match(p.base)
	if err != nil {
		return nil, nil, err
	}
	if r.options.Verify != nil {
		err = verifyNative(ctx, []*platform{p}, *r.options.Verify)
	} else {
		err = p.scanned(ctx)
	}
	if err != nil {
		return nil, nil, err
	}
	patch, err := containerfile.NewPatch(build, p.current)
	if err != nil {
		return nil, nil, err
	}
	images, err := p.describe(ctx)
	for i := range images {
		image := &images[i]
		image.Reference, image.OtherPlatforms = source.Reference, source.OtherPlatforms
		image.Digest = source.Images[0].Digest // that of the next build is not known
		*image = targets[i].Label(*image)
		fix := image.Fix
		fix.Source, fix.SourceDigest, fix.DryRun, fix.LayerBytes, fix.Containerfile = source.Reference, image.Digest, true, 0, nil
		fix.Notes = slices.Concat(slices.DeleteFunc(fix.Notes, func(note string) bool { return note == signatureNote }), patch.Notes, uncured(image.Findings))
		image.Findings, fix.Cured = build.Locate(image.Findings), build.Locate(fix.Cured)
		for at := range image.Findings {
			if origin := image.Findings[at].SetBy; origin != nil && origin.Layer > len(p.base.Image.Layers) {
				image.Findings[at].SetBy = nil // no such layer will be built
			}
		}
	}
	return patch, images, err
}

// uncured names the findings that can stop the image, and that the diff leaves to the pod or to a person.
func uncured(findings []report.Finding) (notes []string) {
	for _, f := range findings {
		if f.Severity == report.Info || f.Advisory {
			continue
		}
		subject := f.Path
		if f.Port != 0 {
			subject = fmt.Sprint("port ", f.Port)
		}
		who := "a change to the program, its start script or its settings"
		if f.Cure == report.CurePod {
			who = "a setting of the pod, or " + who
		}
		if note := "the diff cannot cure " + strings.TrimSpace(f.Rule+" "+subject) + ": that takes " + who; !slices.Contains(notes, note) {
			notes = append(notes, note)
		}
	}
	return notes
}
