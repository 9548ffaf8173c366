package main

import (
	"encoding/json"
	"fmt"
	"os"
)

// indexName is the file of a corpus that has a line of JSON for each mutant.
const indexName = "index.jsonl"

// mutant describes the files Name.cl and Name.sim of a corpus.
type mutant struct {
	Name     string    `json:"name"`
	Original string    `json:"original"`
	Mutation string    `json:"mutation"`
	Line     int       `json:"line"`
	Oclgrind reference `json:"oclgrind"`
}

func (m mutant) String() string {
	return fmt.Sprintf("%s.cl:%d (%s in %s)", m.Name, m.Line, m.Mutation, m.Original)
}

// readLines reads a file that has one JSON value on each line.
func readLines[T any](path string) ([]T, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer func() { _ = file.Close() }()
	var values []T
	for decoder := json.NewDecoder(file); decoder.More(); {
		var value T
		if err := decoder.Decode(&value); err != nil {
			return nil, fmt.Errorf("%s:%d: %w", path, len(values)+1, err)
		}
		values = append(values, value)
	}
	return values, nil
}
