package syntax

// Source is one input text: a file, or the argument of a switch such as -pf.
type Source struct {
	Name string
	Text string
}

// Pos is a place in a Source. The zero Pos means "nowhere".
type Pos struct {
	Source *Source
	Offset int // in bytes
}
