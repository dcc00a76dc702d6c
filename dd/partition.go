package dd

// EarlyImage returns the conjunction of set and all parts, with the cube's variables quantified
// away. It conjoins the parts in order, and quantifies each variable as soon as no later part
// mentions it. observe, unless nil, is shown each part and each intermediate result.
func (m *Manager) EarlyImage(set DD, parts []DD, cube DD, observe func(DD)) DD {
	s := m.Scope()
	defer s.Close()
	lastUse := map[int]int{}
	for i, part := range parts {
		for _, level := range part.Support() {
			lastUse[level] = i + 1
		}
	}
	m.checkWithCube("EarlyImage", zeroOne, set, cube)
	due := make([][]int, len(parts)+1) // due[i] is quantified once i parts are in
	for _, level := range cube.Support() {
		due[lastUse[level]] = append(due[lastUse[level]], level)
	}
	result := set.Exists(m.Cube(due[0]...))
	for i, part := range parts {
		result = result.AndExists(part, m.Cube(due[i+1]...))
		if observe != nil {
			observe(part)
			observe(result)
		}
		s.Prune(result)
	}
	return s.Keep(result)
}

// MonolithicImage returns what EarlyImage does, but conjoins all parts before it quantifies.
func (m *Manager) MonolithicImage(set DD, parts []DD, cube DD, observe func(DD)) DD {
	s := m.Scope()
	defer s.Close()
	whole := m.One()
	for _, part := range parts {
		whole = whole.And(part)
		if observe != nil {
			observe(whole)
		}
		s.Prune(whole)
	}
	return s.Keep(set.AndExists(whole, cube))
}
