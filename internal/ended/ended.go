// Package ended says why a context is done.
package ended

import (
	"context"
	"errors"
	"fmt"
)

// Err returns the error of a context that is done, with any cause it was given.
func Err(ctx context.Context) error {
	if cause := context.Cause(ctx); !errors.Is(cause, ctx.Err()) {
		return fmt.Errorf("%w: %w", ctx.Err(), cause)
	}
	return context.Cause(ctx)
}
