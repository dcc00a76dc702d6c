package audit

import "context"

// CheckEagerly is Check with local analyses from the first node on. Small cases
// would otherwise end before they start.
func CheckEagerly(ctx context.Context, system System, logs []Log, options Options) (*Result, error) {
	return check(ctx, system, logs, options, always)
}
