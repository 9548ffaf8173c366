// Package style checks the rules of this project that the linters do not know.
package style

import (
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

const (
	root            = "../.."
	mostFilesOfType = 5
)

// sources parses the repository's Go files, other than tests.
func sources(t *testing.T) (*token.FileSet, map[string]*ast.File) {
	t.Helper()
	positions, files := token.NewFileSet(), map[string]*ast.File{}
	err := fs.WalkDir(os.DirFS(root), ".", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case entry.IsDir() && (entry.Name() == "testdata" || name != "." && name[0] == '.'):
			return fs.SkipDir
		case strings.HasSuffix(name, ".go") && !strings.HasSuffix(name, "_test.go"):
			files[name], err = parser.ParseFile(positions, filepath.Join(root, name), nil, parser.SkipObjectResolution)
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	return positions, files
}

// hidesEffect reports whether the statement in a header does more than name what the header tests.
// It may declare variables, or assign an error that the condition goes on to test.
func hidesEffect(header ast.Stmt, condition ast.Expr) bool {
	if header == nil {
		return false
	}
	assignment, ok := header.(*ast.AssignStmt)
	if !ok {
		return true
	}
	if assignment.Tok == token.DEFINE {
		return false
	}
	return !isErr(assignment.Lhs[len(assignment.Lhs)-1]) || condition == nil ||
		!slices.ContainsFunc(slices.Collect(ast.Preorder(condition)), isErr)
}

func isErr(node ast.Node) bool {
	name, ok := node.(*ast.Ident)
	return ok && name.Name == "err"
}

func TestHeadersHaveNoSideEffects(t *testing.T) {
	positions, files := sources(t)
	for _, name := range slices.Sorted(maps.Keys(files)) {
		for node := range ast.Preorder(files[name]) {
			var header ast.Stmt
			var condition ast.Expr
			switch node := node.(type) {
			case *ast.IfStmt:
				header, condition = node.Init, node.Cond
			case *ast.SwitchStmt:
				header, condition = node.Init, node.Tag
			case *ast.TypeSwitchStmt:
				header = node.Init
			}
			if hidesEffect(header, condition) {
				t.Errorf("%s:%d: move the side effect out of the header", name, positions.Position(header.Pos()).Line)
			}
		}
	}
}

func TestTypesKeepToFewFiles(t *testing.T) {
	_, files := sources(t)
	filesOf := map[string][]string{}
	for name, file := range files {
		for _, declaration := range file.Decls {
			method, ok := declaration.(*ast.FuncDecl)
			if !ok || method.Recv == nil {
				continue
			}
			receiver, _, _ := strings.Cut(strings.TrimPrefix(types.ExprString(method.Recv.List[0].Type), "*"), "[")
			receiver = path.Dir(name) + "." + receiver
			if !slices.Contains(filesOf[receiver], path.Base(name)) {
				filesOf[receiver] = append(filesOf[receiver], path.Base(name))
			}
		}
	}
	for receiver, names := range filesOf {
		if len(names) > mostFilesOfType {
			t.Errorf("%s has methods in %d files, so it has more than one job: %v", receiver, len(names), slices.Sorted(slices.Values(names)))
		}
	}
}
