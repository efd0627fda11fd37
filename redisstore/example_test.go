package redisstore_test

import (
	"context"
	"fmt"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/robots/robots/redisstore"
)

// A Store is usually given to a polite.Transport. A tool can also use it to
// make a whole fleet leave a host alone.
func ExampleStore_Hold() {
	client := redis.NewClient(&redis.Options{Addr: "localhost:6379", ContextTimeoutEnabled: true})
	defer client.Close()

	left, err := redisstore.New(client).Hold(context.Background(), "shop.example", time.Hour)
	fmt.Println(left, err)
}
