package main

import (
	"fmt"
	"io"
	"os"
)

const (
	shortestText = 10*length + 1 // its last tenth holds one window
	largestText  = 1 << 30
)

// readText numbers a file's distinct bytes in order, and replaces each byte with its number.
func readText(path string) (tokens []uint8, alphabet []byte, err error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, nil, err
	}
	defer file.Close()
	tooLarge := fmt.Errorf("cannot read %s: it is over the limit of 1 GiB", path)
	if info, err := file.Stat(); err == nil && info.Size() > largestText {
		return nil, nil, tooLarge
	}
	tokens, err = io.ReadAll(io.LimitReader(file, largestText+1)) // a pipe has no size to ask for
	switch {
	case err != nil:
		return nil, nil, err
	case len(tokens) > largestText:
		return nil, nil, tooLarge
	case len(tokens) < shortestText:
		return nil, nil, fmt.Errorf("%s is too short: it has %d bytes, and training needs %d",
			path, len(tokens), shortestText)
	}

	var occurs [256]bool
	var tokenOf [256]uint8
	for _, b := range tokens {
		occurs[b] = true
	}
	for b := range occurs {
		if occurs[b] {
			tokenOf[b] = uint8(len(alphabet))
			alphabet = append(alphabet, byte(b))
		}
	}
	for i, b := range tokens {
		tokens[i] = tokenOf[b]
	}
	return tokens, alphabet, nil
}

// printable turns tokens back into bytes, but spares the terminal any control characters.
func printable(tokens []uint8, alphabet []byte) (text []byte) {
	for _, token := range tokens {
		switch b := alphabet[token]; {
		case b == '\r':
		case b < ' ' && b != '\n' && b != '\t', b == 0x7f:
			text = append(text, '?')
		default:
			text = append(text, b)
		}
	}
	return text
}
