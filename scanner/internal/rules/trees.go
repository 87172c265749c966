package rules

import (
	"fmt"
	"path"
	"strings"

	"github.com/uidready/uidready/layers/rootfs"
	"github.com/uidready/uidready/scanner/internal/needs/startup"
	"github.com/uidready/uidready/scanner/internal/pathkind"
	"github.com/uidready/uidready/scanner/report"
)

// maxTrees bounds the warnings of one rule about trees. The rest are counted in the last.
const maxTrees = 4

// lostTree is the top of a subtree in which the process gets less than the owner.
type lostTree struct {
	// first is the first path in it that has the fault.
	top, first string
	count      int
	lost       rootfs.Access
	declared   bool
}

// applicationTrees warns of the trees in which a path has the fault, and the process therefore gets less than
// the image's user. In a tree that was given as writable, the measure is each path's owner.
func (p *pass) applicationTrees(fault string, hasFault func(*rootfs.Entry) bool) []report.Finding {
	var findings []report.Finding
	trees := p.lostTrees(hasFault)
	for i, tree := range trees {
		if i >= maxTrees && !tree.declared {
			continue
		}
		f := p.about(tree.top, p.Tree.Lookup(tree.top))
		f.Severity, f.Basis, f.Advisory = report.Warning, report.Convention, p.understood && !tree.declared
		f.Message = fmt.Sprintf("%s %s, so the process loses %s", tree.first, fault, spellAccess(tree.lost))
		if first := p.about(tree.first, p.Tree.Lookup(tree.first)); tree.first != tree.top {
			f.State, f.SetBy = first.State+" ("+tree.first+")", first.SetBy
			if f.SetBy != nil {
				f.SetBy.Path = tree.first
			}
		}
		if tree.count > 1 {
			f.Message += fmt.Sprintf(" on %d paths in %s", tree.count, tree.top)
		}
		if more := len(trees) - maxTrees; i == maxTrees-1 && more > 0 {
			f.Message += fmt.Sprintf("; likewise in %d more trees, such as %s", more, trees[maxTrees].top)
		}
		f.Evidence = []report.Evidence{{Source: "USER", Text: p.Image.Config.User + " has that access to " + tree.first}}
		if tree.declared {
			f.Basis, f.Evidence = report.Declared, []report.Evidence{{Source: "--writable", Text: tree.top}}
		}
		p.grant(&f, strings.ReplaceAll(tree.lost.String(), "-", ""), true)
		for i := range f.Remedies {
			f.Remedies[i].Declared = tree.declared
		}
		findings = append(findings, f)
	}
	return findings
}

func (p *pass) lostTrees(hasFault func(*rootfs.Entry) bool) []*lostTree {
	declared := map[string]bool{}
	for _, record := range p.Records {
		declared[record.Path] = declared[record.Path] || record.Basis == startup.Declared
	}
	var trees []*lostTree
	var current *lostTree
	var declaredTop string
	p.Tree.Walk("/", func(name string, node *rootfs.Node) bool {
		if declaredTop != "" && !rootfs.Within(name, declaredTop) {
			declaredTop = ""
		}
		if declaredTop == "" && declared[name] {
			declaredTop = name
		}
		var had rootfs.Access
		switch {
		case declaredTop != "":
			had = node.OwnerAccess()
		case p.Own.UID != 0 && name != "/":
			had = p.Own.Access(node.Entry)
		}
		lost := had &^ p.Identity.Access(node.Entry)
		if node.Type > rootfs.Dir || p.isRuntimes(name, node) || lost == 0 || !hasFault(node.Entry) || pathkind.IsLoginFile(name) {
			return true
		}
		if current == nil || !rootfs.Within(name, current.top) || declaredTop != "" && !current.declared {
			if lost == rootfs.Write && p.Guards().Write(name, node) != nil {
				return true // it must stay read-only
			}
			current = &lostTree{top: p.topOf(name, node, declaredTop), first: name, declared: declaredTop != ""}
			trees = append(trees, current)
		}
		current.count++
		current.lost |= lost
		return true
	})
	return trees
}

// isRuntimes reports whether the runtime made a path. What a planned repair adds has no layer yet either, but counts.
func (p *pass) isRuntimes(name string, node *rootfs.Node) bool {
	if node.Layer >= 0 {
		return false
	}
	inImage := p.Image.Tree.Lookup(name)
	return inImage == nil || inImage.Entry != node.Entry || node.UID == 0
}

// topOf rolls a path up to the tree that it is part of: a lone file to its application directory.
func (p *pass) topOf(name string, node *rootfs.Node, declaredTop string) string {
	if declaredTop != "" {
		return declaredTop
	}
	for dir := path.Dir(name); !pathkind.IsShared(dir) && (p.Tree.Lookup(dir).UID == node.UID || node.Type != rootfs.Dir && dir == path.Dir(name)); dir = path.Dir(dir) {
		name, node = dir, p.Tree.Lookup(dir)
		if node.UID != p.Own.UID {
			break
		}
	}
	return name
}

func spellAccess(access rootfs.Access) string {
	var words []string
	for i, word := range []string{"read", "write", "execute"} {
		if access.Has(rootfs.Read >> i) {
			words = append(words, word)
		}
	}
	return listOf(words)
}
