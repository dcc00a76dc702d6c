// Package mtbdd is the engine whose matrix and vectors are decision diagrams. It suits models
// far beyond any array, as long as their vectors have few distinct values.
//
// It also holds what every engine that leaves the matrix symbolic needs. Algebra answers the
// questions of package graph by images and saturation. Engine turns the jobs of package solve
// into Systems, described by diagrams, and hands them to a Storage: that of this package, or
// that of package hybrid.
package mtbdd
