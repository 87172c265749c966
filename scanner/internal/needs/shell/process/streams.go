package process

import "github.com/uidready/uidready/scanner/internal/needs/shell/text"

// Archive is what tar has put into a stream.
type Archive struct {
	// Members are named as in the archive, and lie in Dir.
	Dir     string
	Members []string
	// Excluded holds the names below them that were left out.
	Excluded []string
}

// Input is a stream that is being read.
type Input struct {
	Rest string
	// Endless is set when a program writes it that may never end.
	Endless bool
	Archive *Archive
}

// All takes the rest of the stream.
func (in *Input) All() string {
	content := in.Rest
	in.Rest = ""
	return content
}

// Output is a stream that is being written.
type Output struct {
	written   []byte
	Discarded bool
	Archive   *Archive
}

func (out *Output) String() string { return text.Bounded(string(out.written)) }

// Print writes to the standard output.
func (p *Process) Print(s string) {
	if p.Spend(len(s)/4) && len(p.Stdout.written) <= text.MaxSize {
		p.Stdout.written = append(p.Stdout.written, s...)
	}
}

// Println prints a line, and succeeds.
func (p *Process) Println(s string) Status {
	p.Print(s + "\n")
	return Success
}

// OpaqueAnswer ends a command that prints unknown text, and whose status answers a question.
func (p *Process) OpaqueAnswer() Status {
	p.Print(unknown)
	return Undecided
}

// OpaqueOutput ends a command that prints unknown text, and normally succeeds.
func (p *Process) OpaqueOutput() Status {
	p.Print(unknown)
	return Presumed
}
