// Parses, type-checks and formats generated Go source with the go/* packages.
package main

import (
	"go/ast"
	"go/format"
	"go/parser"
	"go/token"
	"go/types"
	"hash/adler32"
	"os"
	"strconv"
	"strings"
)

const copies = 100

// Each copy has its number in place of the #.
const unit = `
type Shape# interface { Area() int }
type Box#[T any] struct { w, h int; label T; next *Box#[T] }
func (b *Box#[T]) Area() int { if b == nil { return # }; return b.w*b.h + b.next.Area() }
func Total#(shapes map[string]Shape#, limit int) (sum int) {
	for name, shape := range shapes {
		switch area := shape.Area(); {
		case area > limit && len(name) < #: sum += area << 2
		default: sum -= (&Box#[string]{w: area, h: 3, label: name}).Area()
		}
	}
	return
}
`

func check(err error) {
	if err != nil {
		panic(err)
	}
}

func main() {
	var source, formatted strings.Builder
	source.WriteString("package shapes\n")
	for i := range copies {
		source.WriteString(strings.ReplaceAll(unit, "#", strconv.Itoa(i)))
	}
	files := token.NewFileSet()
	file, err := parser.ParseFile(files, "shapes.go", source.String(), 0)
	check(err)
	info := types.Info{Types: map[ast.Expr]types.TypeAndValue{}}
	_, err = new(types.Config).Check("shapes", files, []*ast.File{file}, &info)
	check(err)
	check(format.Node(&formatted, files, file))
	hash := adler32.Checksum([]byte(formatted.String()))
	_, err = os.Stdout.WriteString(strconv.Itoa(len(info.Types)) + " " + strconv.FormatUint(uint64(hash), 16) + "\n")
	check(err)
}
