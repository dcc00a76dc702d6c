package pta

import (
	"math/big"
	"strings"

	"github.com/refract-mc/refract/internal/model"
	"github.com/refract-mc/refract/internal/pta/zone"
)

// format shows the variables of a location, and the range of each clock in a zone that limits it: (s=1,2<x<=3).
func (c *conditions) format(s model.State, z *zone.Zone) string {
	var items []string
	clock := 0
	for i, v := range c.pta.Vars {
		if !v.Clock {
			items = append(items, v.Name+"="+v.Format(s[i]))
		} else if clock++; z != nil && (z.Bound(0, clock) < zone.AtMost(0) || z.Bound(clock, 0) != zone.Unbounded) {
			items = append(items, c.formatRange(v.Name, z.Bound(0, clock), z.Bound(clock, 0)))
		}
	}
	return "(" + strings.Join(items, ",") + ")"
}

func (c *conditions) formatRange(name string, lower, upper zone.Bound) string {
	time := func(n int64) string { return big.NewRat(n, c.scale).RatString() }
	orEqual := func(b zone.Bound) string {
		if b.Strict() {
			return ""
		}
		return "="
	}
	low := time(-lower.Limit())
	switch {
	case upper == zone.Unbounded:
		return name + ">" + orEqual(lower) + low
	case upper.Limit() == -lower.Limit():
		return name + "=" + low
	}
	return low + "<" + orEqual(lower) + name + "<" + orEqual(upper) + time(upper.Limit())
}
