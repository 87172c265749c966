package report_test

import (
	"bytes"
	"encoding/json"
	"flag"
	"go/ast"
	"go/parser"
	"go/token"
	"os"
	"path/filepath"
	"reflect"
	"strconv"
	"strings"
	"testing"
)

var update = flag.Bool("update", false, "rewrite docs/report.schema.json")

const schemaFile = "../../docs/report.schema.json"

// schema is the part of JSON Schema that the report needs. It allows unknown
// properties, so that a consumer's copy also accepts a later release's reports.
type schema struct {
	Dialect     string             `json:"$schema,omitempty"`
	Title       string             `json:"title,omitempty"`
	Description string             `json:"description,omitempty"`
	Ref         string             `json:"$ref,omitempty"`
	Type        string             `json:"type,omitempty"`
	Const       int                `json:"const,omitempty"`
	Enum        []string           `json:"enum,omitempty"`
	Examples    []string           `json:"examples,omitempty"`
	Items       *schema            `json:"items,omitempty"`
	Required    []string           `json:"required,omitempty"`
	Properties  map[string]*schema `json:"properties,omitempty"`
	Defs        map[string]*schema `json:"$defs,omitempty"`
}

// closedSets never gain a value. The other string types list theirs as examples.
var closedSets = map[string]bool{"Verdict": true, "WorkloadVerdict": true, "Severity": true, "Threshold": true, "Outcome": true}

// source is what this package's files declare.
type source struct {
	types     map[string]*ast.GenDecl
	constants map[string][]string
	defs      map[string]*schema
}

func TestSchemaIsCurrent(t *testing.T) {
	s := readSource(t)
	root := s.definition("Report")
	root.Dialect, root.Title, root.Defs = "https://json-schema.org/draft/2020-12/schema", "uidready report", s.defs
	root.Properties["schemaVersion"].Const = 1
	var want bytes.Buffer
	encoder := json.NewEncoder(&want)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	if err := encoder.Encode(root); err != nil {
		t.Fatal(err)
	}
	if *update {
		if err := os.WriteFile(schemaFile, want.Bytes(), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	if got, err := os.ReadFile(schemaFile); err != nil || !bytes.Equal(got, want.Bytes()) {
		t.Errorf("docs/report.schema.json is stale (%v); run: go test ./scanner/report -update", err)
	}
}

func readSource(t *testing.T) source {
	s := source{types: map[string]*ast.GenDecl{}, constants: map[string][]string{}, defs: map[string]*schema{}}
	names, _ := filepath.Glob("*.go")
	for _, name := range names {
		file, err := parser.ParseFile(token.NewFileSet(), name, nil, parser.ParseComments)
		if err != nil {
			t.Fatal(err)
		}
		ast.Inspect(file, func(node ast.Node) bool {
			switch node := node.(type) {
			case *ast.FuncDecl:
				return false
			case *ast.GenDecl:
				if spec, ok := node.Specs[0].(*ast.TypeSpec); ok {
					s.types[spec.Name.Name] = node
				}
			case *ast.ValueSpec:
				if kind, ok := node.Type.(*ast.Ident); ok && len(node.Values) == 1 {
					value, _ := strconv.Unquote(node.Values[0].(*ast.BasicLit).Value)
					s.constants[kind.Name] = append(s.constants[kind.Name], value)
				}
			}
			return true
		})
	}
	return s
}

func (s source) definition(name string) *schema {
	declaration := s.types[name]
	def := s.of(declaration.Specs[0].(*ast.TypeSpec).Type)
	def.Description = oneLine(declaration.Doc)
	if closedSets[name] {
		def.Enum = s.constants[name]
	} else {
		def.Examples = s.constants[name]
	}
	return def
}

func (s source) of(expr ast.Expr) *schema {
	switch expr := expr.(type) {
	case *ast.StarExpr:
		return s.of(expr.X)
	case *ast.ArrayType:
		return &schema{Type: "array", Items: s.of(expr.Elt)}
	case *ast.StructType:
		return s.object(expr)
	}
	name := expr.(*ast.Ident).Name
	switch {
	case s.types[name] != nil:
		if s.defs[name] == nil {
			s.defs[name] = s.definition(name)
		}
		return &schema{Ref: "#/$defs/" + name}
	case strings.Contains(name, "int"):
		return &schema{Type: "integer"}
	}
	return &schema{Type: map[string]string{"string": "string", "bool": "boolean", "float64": "number"}[name]}
}

func (s source) object(fields *ast.StructType) *schema {
	object := &schema{Type: "object", Properties: map[string]*schema{}}
	for _, field := range fields.Fields.List {
		name, options, _ := strings.Cut(reflect.StructTag(strings.Trim(field.Tag.Value, "`")).Get("json"), ",")
		if name == "-" {
			continue
		}
		object.Properties[name] = s.of(field.Type)
		object.Properties[name].Description = oneLine(field.Doc)
		if options == "" {
			object.Required = append(object.Required, name)
		}
	}
	return object
}

func oneLine(comment *ast.CommentGroup) string {
	return strings.Join(strings.Fields(comment.Text()), " ")
}
