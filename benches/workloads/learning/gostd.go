// Go's runtime and standard library: maps, sorting, JSON, regexps, gzip, floats and channels.
package main

import (
	"bytes"
	"compress/gzip"
	"encoding/json"
	"fmt"
	"hash/crc32"
	"io"
	"math"
	"math/rand"
	"regexp"
	"sort"
)

const rounds = 2

type record struct {
	Name  string
	Score float64
	Tags  []int
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func generate(random *rand.Rand) []record {
	byName := map[string]*record{}
	for i := range 6000 {
		name := fmt.Sprintf("user%x", random.Intn(1200))
		if byName[name] == nil {
			byName[name] = &record{Name: name}
		}
		entry := byName[name]
		entry.Score += math.Sqrt(float64(i))
		entry.Tags = append(entry.Tags, random.Intn(100))
	}
	var records []record
	for _, entry := range byName {
		records = append(records, *entry)
	}
	sort.Slice(records, func(i, j int) bool { return records[i].Name < records[j].Name })
	return records
}

func roundTrip(text []byte) []byte {
	var packed bytes.Buffer
	writer := gzip.NewWriter(&packed)
	must(writer.Write(text))
	must(0, writer.Close())
	return must(io.ReadAll(must(gzip.NewReader(&packed))))
}

func sumTags(records []record) (total int) {
	tags := make(chan int, 16)
	go func() {
		defer close(tags)
		for _, entry := range records {
			for _, tag := range entry.Tags {
				tags <- tag
			}
		}
	}()
	for tag := range tags {
		total += tag
	}
	return total
}

func main() {
	random := rand.New(rand.NewSource(1))
	pattern := regexp.MustCompile(`user[0-9a-f]+|\d\d,\d\]`)
	for range rounds {
		text := roundTrip(must(json.Marshal(generate(random))))
		var records []record
		must(0, json.Unmarshal(text, &records))
		fmt.Printf("%08x %d %d\n", crc32.ChecksumIEEE(text), len(pattern.FindAll(text, -1)), sumTags(records))
	}
}
